"""What is sent to workers, packed once and opened once."""

import io
import pickle
import uuid
from functools import cached_property
from typing import Any

import cloudpickle
import pyarrow as pa


class Parcel:
    """Dask neither searches nor hashes a parcel, and opens it only where it is used."""

    def __init__(self, contents: Any) -> None:
        self._name, file = uuid.uuid4().hex, io.BytesIO()
        _Packer(file).dump(contents)
        self._packed = file.getvalue()

    @cached_property
    def contents(self) -> Any:
        return pickle.loads(self._packed)

    def __getstate__(self) -> dict[str, Any]:
        return {"_name": self._name, "_packed": self._packed}

    def __dask_tokenize__(self) -> str:
        return self._name


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A slice of an Arrow table would be pickled with all the rows that it was cut from."""
        if not isinstance(value, pa.Table):
            return super().reducer_override(value)
        stream = pa.BufferOutputStream()
        with pa.ipc.new_stream(stream, value.schema) as writer:
            writer.write_table(value)
        return _read_table, (stream.getvalue(),)


def _read_table(stream: pa.Buffer) -> pa.Table:
    return pa.ipc.open_stream(stream).read_all()
