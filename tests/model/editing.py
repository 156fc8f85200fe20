"""A file whose metadata another program has rewritten."""

import json
import zlib

import onnx


def with_metadata(content, change):
    graph = onnx.load_from_string(content)
    (entry,) = graph.metadata_props
    given = json.loads(entry.value)
    del given["metadataChecksum"]
    entry.value = json.dumps(changed := change(given))
    if isinstance(changed, dict) and changed:
        covered = entry.value[:-1]
        entry.value = f'{covered},"metadataChecksum":{zlib.crc32(covered.encode())}}}'
    return graph.SerializeToString()
