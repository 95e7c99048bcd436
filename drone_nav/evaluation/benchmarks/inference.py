"""The latency of one decision, from a frame to a command, in a batch of one flight."""

import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from drone_nav.data.generator import generate_episode
from drone_nav.evaluation.benchmarks.timing import Measurement
from drone_nav.geometry.frames import Array
from drone_nav.policies.loading import open_model
from drone_nav.policies.model import FlyableModel
from drone_nav.policies.model_files import load_model
from drone_nav.policies.onnx.export import export_model
from drone_nav.sim.builtin.vehicle import Simulator
from drone_nav.task.protocols import Action, Observation, Policy, TaskInfo
from drone_nav.task.rollout import run_rollouts
from drone_nav.training.config import load_config
from drone_nav.training.model_init import create_model

WARM_UP_DECISIONS = 10


class _TimedPolicy:
    def __init__(self, policy: Policy) -> None:
        self._policy, self.durations_s = policy, list[float]()

    def reset(self, tasks: Sequence[TaskInfo]) -> Sequence[str | None] | None:
        return self._policy.reset(tasks)

    def act(self, slots: Array, observation: Observation) -> Action:
        start_s = time.perf_counter()
        action = self._policy.act(slots, observation)
        self.durations_s.append(time.perf_counter() - start_s)
        return action


def _time_decisions_ms(model: FlyableModel, decision_count: int) -> Array:
    policy, world = _TimedPolicy(model.create_policy()), model.config.world
    simulator, total_count = Simulator(world, 1), WARM_UP_DECISIONS + decision_count
    for index in range(total_count):
        next(run_rollouts(policy, simulator, [generate_episode("dev", index, world)], 0))
        if len(policy.durations_s) >= total_count:
            break
    return np.multiply(policy.durations_s[WARM_UP_DECISIONS:], 1000)


@cache
def measure_baseline_decision() -> Measurement:
    """Time the paper's model. Its weights are untrained, which does not change its speed."""
    durations_ms = _time_decisions_ms(create_model(load_config("paper")).eval(), 100)
    label = "decision, the `paper` preset in eager float32"
    return Measurement(label, float(np.median(durations_ms)), "ms")


def get_shipped_export(directory: Path) -> Path:
    """Return the shipped model's export in `directory`, and create it on the first call."""
    if not (export_directory := directory / "export").exists():
        export_model(load_model(), export_directory)
    return export_directory


def measure_decisions(directory: Path, size: int) -> Iterator[Measurement]:
    for engine in ("torch", "ONNX"):
        model = open_model(get_shipped_export(directory) if engine == "ONNX" else None)
        median_ms, tail_ms = np.percentile(_time_decisions_ms(model, 2 * size), [50, 99]).tolist()
        baseline = measure_baseline_decision()
        yield Measurement(f"decision, {engine}, median", median_ms, "ms", baseline)
        yield Measurement(f"decision, {engine}, 99th percentile", tail_ms, "ms")
