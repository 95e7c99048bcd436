"""Opens a model or an export. Only a model imports torch."""

from pathlib import Path

from drone_nav.io.array_files import parse_versioned
from drone_nav.io.text_files import read_text
from drone_nav.policies.model import FlyableModel
from drone_nav.policies.onnx.format1 import Format1Export
from drone_nav.policies.onnx.graphs import CARD_FILE, MAX_CARD_MB, ExportCard
from drone_nav.policies.onnx.runtime import ExportedModel


def open_model(directory: str | Path | None, local_rank: int = 0) -> FlyableModel:
    """Open the export or the model in `directory`, or the shipped model, on the best device."""
    if directory is not None and (path := Path(directory, CARD_FILE)).exists():
        card = parse_versioned(read_text(path, MAX_CARD_MB), path, ExportCard)
        return (Format1Export if card.format == 1 else ExportedModel)(path.parent, card)
    from drone_nav.policies.model_files import load_model, select_device

    return load_model(directory).to(select_device(local_rank))
