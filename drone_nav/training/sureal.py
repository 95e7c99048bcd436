"""Runs SuReAL, from a config to a model."""

import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import torch

from drone_nav.assets.catalogue import Catalogue
from drone_nav.data.recordings import check_recordings, list_recordings
from drone_nav.errors import DroneNavError, InputError
from drone_nav.geometry.precision import flush_denormals
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.policies.model_files import MODEL_FILE, load_weights
from drone_nav.processes import handle_stop_signals
from drone_nav.task.episode import Episode
from drone_nav.task.episode_files import read_episodes
from drone_nav.task.protocols import VehicleFactories
from drone_nav.task.vehicle_pool import check_instances
from drone_nav.team import Team
from drone_nav.training.checkpoint import (
    CHECKPOINT_FILE,
    MODEL_DIRECTORY,
    Checkpoint,
    open_checkpoint,
)
from drone_nav.training.config import TrainConfig
from drone_nav.training.corpus import build_corpus
from drone_nav.training.processes import train_async
from drone_nav.training.progress import track_progress
from drone_nav.training.run_directory import ARCHIVE_DIRECTORY, CONFIG_FILE, RunWriter, StepResult
from drone_nav.training.schedule import AlternatingTrainer, TrainerRunner
from drone_nav.training.supervised import SupervisedTrainer
from drone_nav.training.trainer import TrainerSetup


def train_sequential(
    setup: TrainerSetup, checkpoint: Checkpoint, stop: threading.Event
) -> Generator[StepResult]:
    """Run all the trainers in this process, in a fixed order."""
    runner = TrainerRunner(supervised := SupervisedTrainer(setup), checkpoint)
    alternating = AlternatingTrainer(setup, checkpoint)
    with closing(alternating.control) as control:
        while True:
            progress, is_stopping = setup.team.all_reduce_max(runner.progress, stop.is_set())
            if progress >= 1 or is_stopping:
                break
            if supervised.step_count % setup.config.steps_per_iteration == 0:
                load_weights(control.model, supervised.get_weights())
                yield from alternating.run_iteration(progress)
                supervised.add_recordings(control.recordings)
            yield runner.run_step(progress)
        yield from alternating.get_final_results(progress)
        yield runner.get_final_result(progress)


def _run_trainers(directory: Path, setup: TrainerSetup, checkpoint: Checkpoint) -> None:
    stop, config = threading.Event(), setup.config
    is_sequential = config.in_turns or config.deterministic
    results = (train_sequential if is_sequential else train_async)(setup, checkpoint, stop)
    try:
        with handle_stop_signals(lambda *_: stop.set()), closing(results), flush_denormals():
            if setup.team.rank:
                deque(results, maxlen=0)
                return
            with closing(RunWriter(directory, checkpoint)) as writer:
                for result in track_progress(results, config):
                    writer.write_result(result)
        if writer.metadata.progress < 1:
            raise DroneNavError(f"stopped at {writer.metadata.progress:.0%}")
    except DroneNavError as error:
        raise DroneNavError(
            f"{error}\nResume from the last checkpoint with: drone-nav train --out {directory}"
        ) from None


def _read_training_episodes(config: TrainConfig, catalogue: Catalogue) -> list[Episode]:
    """The networks train on a map of one size, so every arena must have that size."""
    episodes = read_episodes(config.episodes, catalogue=catalogue) if config.episodes else []
    size_m = config.model.world.size_m
    for episode in episodes:
        if not np.allclose(episode.arena.extent_m, size_m):
            raise InputError(
                f"{config.episodes}, episode {episode.id!r}, field arena.size_m = "
                f"{episode.arena.size_m}: training needs a square of model.world.size_m = {size_m}"
            )
    return episodes


def _hash_inputs(
    config: TrainConfig, episodes: Sequence[Episode], catalogue: Catalogue
) -> dict[str, str]:
    """Return `CheckpointMetadata.input_hashes`."""
    recordings = list_recordings(Path(config.recordings)) if config.recordings else []
    inputs = {"episodes": episodes, "recordings": recordings, "landmarks": catalogue.custom}
    return {name: compute_content_hash(value) for name, value in inputs.items()}


def train(
    config: TrainConfig,
    directory: Path,
    vehicles: VehicleFactories,
    command: str,
    team: Team,
    catalogue: Catalogue,
) -> Path:
    """Train, or resume the run in `directory`, and return the model's directory.

    Only rank 0 of `team` reads and writes the run, so the ranks need no shared disk.
    """
    if config.device == "cuda" and not torch.cuda.is_available():
        raise InputError("setting device = 'cuda': torch finds no CUDA device")
    if config.recordings:
        check_recordings(Path(config.recordings), config.model.world.camera, catalogue)
    elif config.model.two_domains and not (config.start_from or vehicles.instances):
        raise InputError(
            "setting model.two_domains = True: needs `recordings` of the second domain"
        )
    episodes = _read_training_episodes(config, catalogue)
    vehicles = vehicles.select_shard(team.local_rank, team.local_size)
    with ExitStack() as stack:
        if team.rank == 0:
            is_new = not (directory / CHECKPOINT_FILE).exists()
            result_names = [f"{MODEL_DIRECTORY}/{MODEL_FILE}", CONFIG_FILE] if is_new else []
            stack.enter_context(lock_output_directory(directory, result_names))
        corpus, checkpoint = build_corpus(episodes, catalogue), None
        if team.rank == 0:
            input_hashes = _hash_inputs(config, episodes, catalogue)
            checkpoint = open_checkpoint(
                directory, config, command, corpus, catalogue, input_hashes
            )
        checkpoint = team.broadcast(checkpoint)
        assert checkpoint
        check_instances(vehicles, config.model.world, blind=False)
        setup = TrainerSetup(
            checkpoint.metadata.config,
            checkpoint.metadata,
            vehicles,
            directory / ARCHIVE_DIRECTORY,
            corpus,
            checkpoint.parser,
            team,
            team.local_rank,
        )
        _run_trainers(directory, setup, checkpoint)
    return directory / MODEL_DIRECTORY
