"""ONNX Runtime sessions, and batches sized so that one long row can't exhaust memory."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

BATCH_ROWS = 512
_BATCH_BYTES = 1_000_000  # rows × the longest row, since some string operators pad to that
_SIDE_FILE_FOLDER = "session.model_external_initializers_file_folder_path"


def open_session(model: bytes) -> InferenceSession:
    """A session of one thread. Callers run batches side by side, which scales better."""
    import onnxruntime

    if os.environ.get("ORT_DISABLE_TELEMETRY") == "1":  # in case it was loaded before textop
        onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # failures arrive as exceptions
    options.enable_cpu_mem_arena = False  # or one long row's memory is held for good
    # ONNX lets a file name others that hold its weights. None can be found below this "folder".
    options.add_session_config_entry(_SIDE_FILE_FOLDER, os.devnull)
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=0)


def as_feeds(table: pa.Table) -> dict[str, np.ndarray]:
    """Columns as the graph takes them: "" for a missing string and NaN for a missing number."""
    return {
        name: (column.fill_null("") if _is_string(column) else column.cast(pa.float64())).to_numpy()
        for name, column in zip(table.column_names, table.columns, strict=True)
    }


def batches(table: pa.Table, max_rows: int = BATCH_ROWS) -> Iterator[pa.Table]:
    """Consecutive slices of the table, at least one."""
    sizes, start = string_sizes(table), 0
    while True:
        longest = np.maximum.accumulate(sizes[start : start + min(max_rows, BATCH_ROWS)])
        padded = longest * np.arange(1, len(longest) + 1)
        count = max(1, int(np.searchsorted(padded, _BATCH_BYTES, side="right")))
        yield table.slice(start, count)
        start += count
        if start >= len(table):
            return


def string_sizes(table: pa.Table) -> np.ndarray:
    """The bytes of text in each row."""
    sizes = np.zeros(len(table), np.int64)
    for column in filter(_is_string, table.columns):
        sizes += pc.binary_length(column).fill_null(0).to_numpy()
    return sizes


def _is_string(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_large_string(column.type) or pa.types.is_string(column.type))
