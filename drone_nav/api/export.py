"""Export a model."""

from pathlib import Path

from drone_nav.io.output_directory import lock_output_directory
from drone_nav.policies.model_files import load_model
from drone_nav.policies.onnx.export import EXPORT_FILES, export_model


def export(model: str | Path | None = None, *, out: str | Path) -> Path:
    """Write `model`, or the shipped one, to `out` as ONNX graphs that fly without torch."""
    network = load_model(model)
    with lock_output_directory(Path(out), EXPORT_FILES, network.compute_hash()):
        export_model(network, Path(out))
    return Path(out)
