"""The frame rate of Stage 1's training, data generation included."""

import time
from collections.abc import Iterator
from pathlib import Path

from drone_nav.evaluation.benchmarks.timing import Measurement
from drone_nav.geometry.precision import flush_denormals
from drone_nav.sim.builtin.vehicle import Simulator
from drone_nav.task.protocols import VehicleFactories
from drone_nav.task.world import World
from drone_nav.training.config import load_config
from drone_nav.training.model_init import create_model
from drone_nav.training.supervised import SupervisedTrainer
from drone_nav.training.trainer import TrainerSetup


@flush_denormals()
def _measure_frame_rate(directory: Path, duration_s: float, preset: str, *overrides: str) -> float:
    config = load_config(preset, ["device=cpu", *overrides])

    def open_simulator(world: World, capacity: int, *, blind: bool) -> Simulator:
        return Simulator(world, capacity, blind=blind, randomized_fraction=config.randomise)

    metadata = create_model(config).metadata
    vehicles = VehicleFactories(open_simulator, {})
    trainer = SupervisedTrainer(TrainerSetup(config, metadata, vehicles, directory / "no-archive"))
    trainer.run_step(0)
    start_s = time.perf_counter()
    while trainer.step_count < 2 or time.perf_counter() - start_s < duration_s:
        trainer.run_step(0)
    frame_count = (trainer.step_count - 1) * config.supervised.batch * config.supervised.frames
    return frame_count / (time.perf_counter() - start_s)


def measure_training(directory: Path, size: int) -> Iterator[Measurement]:
    duration_s = min(size / 100, 10)
    float32_rate = _measure_frame_rate(directory, duration_s, "paper", "mixed_precision=false")
    baseline = Measurement("training, `paper` in float32", float32_rate, "frames/s")
    for preset in ("paper", "default"):
        frame_rate = _measure_frame_rate(directory, duration_s, preset)
        yield Measurement(f"training, `{preset}`", frame_rate, "frames/s", baseline)
