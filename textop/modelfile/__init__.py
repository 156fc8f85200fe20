"""The ONNX file and its metadata: packing, opening and running it."""

from textop.modelfile.file import ModelFile
from textop.modelfile.metadata import Metadata

__all__ = ["Metadata", "ModelFile"]
