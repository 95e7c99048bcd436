"""Writes a run's directory: its config, checkpoint, model and logs."""

from pathlib import Path
from typing import NamedTuple

import yaml
from torch.utils.tensorboard import SummaryWriter

from drone_nav.geometry.frames import Array
from drone_nav.io.array_files import Arrays, write_arrays
from drone_nav.io.atomic import write_lines
from drone_nav.policies.config import ModelConfig
from drone_nav.policies.metadata import ModelMetadata
from drone_nav.policies.model_files import load_weights, save_model
from drone_nav.training.checkpoint import CHECKPOINT_FILE, MODEL_DIRECTORY, Checkpoint
from drone_nav.training.parser_file import ParserFile
from drone_nav.training.provenance import redact_command, redact_settings

CONFIG_FILE, ARCHIVE_DIRECTORY = "config.yaml", "flights"
IMAGE_TAG = "frame, grounding, prediction, target"


class StepResult(NamedTuple):
    """A trainer's report after a step. The optional fields are set when a checkpoint is due."""

    trainer_name: str
    progress: float
    """In [0, 1], when the step began."""
    elapsed_s: float
    step_count: int
    metrics: dict[str, float]
    state: Arrays | None = None
    image: Array | None = None
    parser: ParserFile | None = None


class RunWriter:
    def __init__(self, directory: Path, checkpoint: Checkpoint) -> None:
        self._directory, self._state = directory, dict(checkpoint.state)
        self.metadata = metadata = checkpoint.metadata.model_copy()
        settings = metadata.config.model_dump(mode="json")
        self._model = metadata.create_network(
            ModelConfig.model_validate(redact_settings(settings["model"]))
        )
        # The parser precedes the checkpoint, which cannot resume without it.
        if checkpoint.parser:
            checkpoint.parser.write_to(directory / MODEL_DIRECTORY)
        write_arrays(directory / CHECKPOINT_FILE, self._state, metadata)
        write_lines(directory / CONFIG_FILE, yaml.safe_dump(settings, sort_keys=False).splitlines())
        self._logs = SummaryWriter(directory / "logs")

    def write_result(self, result: StepResult) -> None:
        for name, value in result.metrics.items():
            tag = result.trainer_name + ("." if "/" in name else "/") + name
            self._logs.add_scalar(tag, value, result.step_count)
        if result.image is not None:
            self._logs.add_image(IMAGE_TAG, result.image, result.step_count, dataformats="HWC")
        if result.state is None:
            return
        self._state |= result.state
        if result.trainer_name == "stage1":
            self.metadata.progress, self.metadata.elapsed_s = result.progress, result.elapsed_s
        # The model precedes the checkpoint, so that a finished checkpoint always has one.
        if result.parser:
            result.parser.write_to(self._directory / MODEL_DIRECTORY)
        self._save_model()
        write_arrays(self._directory / CHECKPOINT_FILE, self._state, self.metadata)
        self._logs.flush()

    def _save_model(self) -> None:
        load_weights(self._model, self._state)
        training = self.metadata.model_dump(mode="json", exclude=set(ModelMetadata.model_fields))
        del training["config"]["model"]  # the model's header has its own copy
        training["config"] = redact_settings(training["config"])
        training["command"] = redact_command(training["command"])
        save_model(self._directory / MODEL_DIRECTORY, self._model, training)

    def close(self) -> None:
        self._logs.close()
