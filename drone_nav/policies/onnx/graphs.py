"""The files of an export, and an ONNX Runtime session on one of them."""

import os
from collections.abc import Mapping
from pathlib import Path

from drone_nav.errors import InputError, MissingPackage
from drone_nav.geometry.frames import Array
from drone_nav.io.array_files import Arrays
from drone_nav.policies.config import ModelConfig
from drone_nav.policies.metadata import ModelMetadata

CARD_FILE = "export.json"
MAX_CARD_MB = 64
GRAPH_NAMES = ("perceive", "detect", "decide", "recognise")
REAL_SUFFIX = "-real"
"""With two domains, it ends the name of the graph that uses the real domain's ResNet."""
NEXT_PREFIX = "next."
"""It begins the name of an output that is fed back as an input."""
MISSING_ONNX_MESSAGE = "an exported model needs: pip install 'drone-nav[onnx]'"

# ONNX Runtime sends telemetry unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


class ExportCard(ModelMetadata):
    format: int = 2
    config: ModelConfig


def get_graph_path(directory: Path, name: str) -> Path:
    return directory / f"{name}.onnx"


class Graph:
    """Runs on one thread, on a batch of one."""

    def __init__(self, directory: Path, name: str) -> None:
        try:
            import onnxruntime
        except ImportError:
            raise MissingPackage(MISSING_ONNX_MESSAGE) from None
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self.path = path = get_graph_path(directory, name)
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:  # its exceptions have no narrower base class
            raise InputError(f"{path}: missing or damaged; export it again ({error})") from None
        self._input_names = [node.name for node in self._session.get_inputs()]
        self._output_names = [node.name for node in self._session.get_outputs()]
        self._result_names = [name.removeprefix(NEXT_PREFIX) for name in self._output_names]

    def __call__(self, arrays: Mapping[str, Array]) -> Arrays:
        """Run on the `arrays` that are its inputs. Outputs are named without `NEXT_PREFIX`."""
        inputs = {name: arrays[name] for name in self._input_names}
        outputs: list[Array] = self._session.run(self._output_names, inputs)
        return dict(zip(self._result_names, outputs, strict=True))
