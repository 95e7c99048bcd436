"""Opens a run: a new one, or an unfinished one from its checkpoint."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from drone_nav.assets.catalogue import Catalogue
from drone_nav.errors import InputError
from drone_nav.io.array_files import Arrays, read_arrays, read_header
from drone_nav.language.stored_reader import StoredReader
from drone_nav.policies.metadata import MODEL_FORMAT, ModelMetadata
from drone_nav.policies.migration import migrate_model
from drone_nav.policies.model import InstructionParser
from drone_nav.policies.model_files import get_weights
from drone_nav.task.lakes import LAKE
from drone_nav.training.config import TrainConfig
from drone_nav.training.corpus import Corpus
from drone_nav.training.model_init import create_model, expand_model
from drone_nav.training.parser_file import ParserFile

CHECKPOINT_FILE, MODEL_DIRECTORY = "checkpoint.safetensors", "model"
MUTABLE_SETTINGS = {"device", "checkpoint_s", "vehicle", "pairs", "in_turns", "mixed_precision"}
"""The settings that may change when a run resumes."""


class CheckpointMetadata(ModelMetadata):
    config: TrainConfig
    command: str
    progress: float = 0.0
    """In [0, 1]."""
    elapsed_s: float = 0.0
    input_hashes: dict[str, str] = {}  # noqa: RUF012
    """The content hashes of `episodes`, `recordings` and `landmarks`. Formats 1 to 3 have none."""


class Checkpoint(NamedTuple):
    state: Arrays
    """The weights, and each trainer's optimiser and counters."""
    metadata: CheckpointMetadata
    parser: ParserFile | None
    """The model's own parser. It is stored in the run's model directory."""


class RunProgress(NamedTuple):
    fraction: float = 0
    minutes: float = 0
    step_count: int = 0
    """Of the supervised trainer."""


def read_metadata(directory: Path) -> CheckpointMetadata | None:
    """Return the header of the checkpoint in `directory`, if there is one."""
    path = directory / CHECKPOINT_FILE
    return read_header(path, CheckpointMetadata) if path.exists() else None


def read_progress(directory: Path) -> RunProgress:
    if not (path := directory / CHECKPOINT_FILE).exists():
        return RunProgress()
    state, metadata = read_arrays(path, CheckpointMetadata)
    step_count = int(state.get("stage1:counts", [0])[0])
    return RunProgress(metadata.progress, metadata.elapsed_s / 60, step_count)


def trains_parser(config: TrainConfig, corpus: Corpus) -> bool:
    settings, has_parser = config.supervised, config.model.language.grounding == "words"
    return bool(has_parser and corpus.examples and settings.texts and settings.reading_share)


def _select_parser(
    inherited: InstructionParser | None, config: TrainConfig, corpus: Corpus, kinds: list[str]
) -> ParserFile | None:
    """A stored reader cannot be trained. It is kept only if a user's finished model supplied it,
    and the run adds neither kinds nor wording."""
    if isinstance(inherited, StoredReader) and (
        config.start_from in (None, "shipped")
        or trains_parser(config, corpus)
        or set(kinds) - set(inherited.header.kinds) - {LAKE}
    ):
        return None
    return ParserFile.from_parser(inherited) if inherited else None


def _read_checkpoint(directory: Path, corpus: Corpus) -> Checkpoint:
    """One of formats 1 to 3 keeps its weights and progress, and its optimisers restart."""
    state, metadata = read_arrays(path := directory / CHECKPOINT_FILE, CheckpointMetadata)
    if metadata.format == MODEL_FORMAT:
        return Checkpoint(state, metadata, ParserFile.from_directory(directory / MODEL_DIRECTORY))
    migrated = migrate_model(path, metadata.config.model, metadata, state)
    config = metadata.config.replace(model=migrated.config)
    model = expand_model(config, migrated.metadata, migrated.arrays)
    counts = {name: state[name] for name in ("stage1:counts", "controller:counts") if name in state}
    changes = model.metadata.model_dump(include={"format", "pieces"}) | {"config": config}
    return Checkpoint(
        get_weights(model) | counts,
        metadata.model_copy(update=changes | model.metadata.get_model_fields()),
        _select_parser(migrated.reader, config, corpus, model.kinds),
    )


def _check_resumable(
    directory: Path, saved: CheckpointMetadata, config: TrainConfig, input_hashes: Mapping[str, str]
) -> None:
    if saved.config.model_dump(exclude=MUTABLE_SETTINGS) != config.model_dump(
        exclude=MUTABLE_SETTINGS
    ):
        advice = "give none to resume it, or choose another directory"
        raise InputError(f"{directory} holds a run with other settings; {advice}")
    if saved.progress >= 1:
        raise InputError(f"{directory} holds a finished run; choose another directory")
    for name, content_hash in saved.input_hashes.items():
        if input_hashes.get(name) != content_hash:
            source = f"{name} = {getattr(config, name)!r}" if hasattr(config, name) else name
            raise InputError(
                f"{source}: the content has changed since the run in {directory} began; "
                "restore it to resume, or choose another directory"
            )


def open_checkpoint(
    directory: Path,
    config: TrainConfig,
    command: str,
    corpus: Corpus,
    catalogue: Catalogue,
    input_hashes: dict[str, str],
) -> Checkpoint:
    """Return the unfinished run in `directory`, or a new one. It writes nothing."""
    if saved := read_metadata(directory):
        _check_resumable(directory, saved, config, input_hashes)
        checkpoint = _read_checkpoint(directory, corpus)
        config = config.replace(model=checkpoint.metadata.config.model)
        changes = {"config": config, "input_hashes": input_hashes}
        return checkpoint._replace(metadata=checkpoint.metadata.model_copy(update=changes))
    model = create_model(config, corpus.episodes, catalogue)
    metadata = CheckpointMetadata(
        config=config,
        command=command,
        input_hashes=input_hashes,
        **model.metadata.get_model_fields(),
    )
    parser = _select_parser(model.own_parser, config, corpus, model.kinds)
    return Checkpoint(get_weights(model), metadata, parser)
