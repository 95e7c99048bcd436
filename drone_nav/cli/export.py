"""`drone-nav export`."""

import drone_nav
from drone_nav.cli.options import ModelOption, OutputOption


def export(out: OutputOption, model: ModelOption = None) -> None:
    """Export a model to ONNX, which flies faster and needs no torch."""
    print(f"Exported. Use it with: --model {drone_nav.export(model, out=out)}")
