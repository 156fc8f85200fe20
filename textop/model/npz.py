"""SciPy's .npz format, written a few rows at a time."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from numpy.lib import format as npy
from scipy.sparse import csr_array

from textop.common.outputs import replacing

_DTYPES = {"data": np.float32, "indices": np.int32, "indptr": np.int64}


def write_npz(parts: Iterable[csr_array], width: int, path: Path) -> None:
    """An array's header needs its length, so the arrays wait in files beside the output."""
    with replacing(path) as draft, ExitStack() as stack:
        waiting = {
            n: stack.enter_context(tempfile.TemporaryFile(dir=draft.parent)) for n in _DTYPES
        }
        rows = entries = 0
        waiting["indptr"].write(np.zeros(1, np.int64).tobytes())
        for part in parts:
            arrays = part.data, part.indices, part.indptr[1:].astype(np.int64) + entries
            for (name, dtype), array in zip(_DTYPES.items(), arrays, strict=True):
                waiting[name].write(np.ascontiguousarray(array, dtype).data)
            rows, entries = rows + part.shape[0], entries + part.nnz

        archive = stack.enter_context(zipfile.ZipFile(draft, "w"))
        for name, value in {"format": b"csr", "shape": (rows, width), "_is_array": True}.items():
            with archive.open(f"{name}.npy", "w") as member:
                npy.write_array(member, np.array(value))
        for name, file in waiting.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                shape = (rows + 1 if name == "indptr" else entries,)
                header = {"descr": np.dtype(_DTYPES[name]).str, "fortran_order": False}
                npy.write_array_header_1_0(member, {**header, "shape": shape})
                file.seek(0)
                shutil.copyfileobj(file, member)
