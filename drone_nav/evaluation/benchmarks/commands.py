"""The duration of whole commands. The baseline of a large input is one a tenth of its size."""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from drone_nav.data.generator import generate_episode
from drone_nav.data.lani.made_up import write_synthetic_workspace
from drone_nav.evaluation.benchmarks.inference import get_shipped_export, measure_baseline_decision
from drone_nav.evaluation.benchmarks.timing import Measurement, ProcessCost, time_command
from drone_nav.io.atomic import write_lines
from drone_nav.task.episode_files import write_episodes
from drone_nav.task.flight import FLIGHTS_FILE, read_flights
from drone_nav.task.world import World

INSTRUCTION = "go round the left of the banana, then stop by the gorilla"


def _get_episode_file(directory: Path, count: int) -> Path:
    if not (path := directory / f"{count}.jsonl").exists():
        write_episodes(path, (generate_episode("dev", index, World()) for index in range(count)))
    return path


def _measure_scaling(label: str, size: int, time_run: Callable[[int], ProcessCost]) -> Measurement:
    """`label` has a {} for the count. A command that scales linearly has a ratio of 0.1 or more."""
    small, large = (
        Measurement(label.format(count), time_run(count).duration_s, "s")
        for count in (max(size // 10, 1), max(size, 10))
    )
    return large._replace(baseline=small)


def measure_startup(directory: Path, size: int) -> Iterator[Measurement]:
    """Take the fastest of three runs, so that the renderer's compilation is not counted."""

    def measure_command(label: str, *arguments: object) -> Measurement:
        durations_s = (time_command(directory, *arguments).duration_s for _ in range(3))
        return Measurement(label, min(durations_s), "s")

    yield measure_command("`--help`", "--help")
    yield measure_command("`plan`", "plan", INSTRUCTION)
    yield measure_command("`fly`, to its animation", "fly", INSTRUCTION)
    export = get_shipped_export(directory)
    yield measure_command("`fly`, to its animation, ONNX", "fly", INSTRUCTION, "--model", export)


def measure_evaluation(directory: Path, size: int) -> Iterator[Measurement]:
    memory = None
    for count in (size // 10, size):
        episodes, output = _get_episode_file(directory, count), directory / f"evaluation-{count}"
        cost = time_command(directory, "evaluate", episodes, "--out", output)
        flights = read_flights(output / FLIGHTS_FILE)
        decision_ms = 1000 * cost.duration_s / sum(len(flight.positions) for flight in flights)
        label = f"`evaluate`, {count} episodes"
        yield Measurement(label, cost.duration_s, "s")
        yield Measurement(f"{label}, a decision", decision_ms, "ms", measure_baseline_decision())
        yield (memory := Measurement(f"{label}, memory", cost.peak_memory_mb, "MB", memory))


def measure_data_commands(directory: Path, size: int) -> Iterator[Measurement]:
    def time_generate(count: int) -> ProcessCost:
        counts = "--train", count, "--dev", 0, "--test", 0
        return time_command(directory, "generate", *counts, "--out", f"generated-{count}")

    def time_record(count: int) -> ProcessCost:
        episodes = _get_episode_file(directory, count)
        return time_command(directory, "record", episodes, "--out", f"recorded-{count}")

    def time_import(count: int) -> ProcessCost:
        write_synthetic_workspace(workspace := directory / f"workspace-{count}", count)
        return time_command(directory, "import", "lani", workspace, "--out", f"imported-{count}")

    yield _measure_scaling("`generate`, {} episodes", size, time_generate)
    yield _measure_scaling("`record`, {} episodes", size, time_record)
    yield _measure_scaling("`import lani`, {} layouts", 7 * size, time_import)


def measure_rehearsal(directory: Path, size: int) -> Iterator[Measurement]:
    def time_rehearse(count: int) -> ProcessCost:
        options = "--autopilot", "px4", "--out", f"rehearsed-{count}"
        return time_command(directory, "rehearse", _get_episode_file(directory, count), *options)

    yield _measure_scaling("`rehearse`, {} flights", size // 50, time_rehearse)


def measure_study_commands(directory: Path, size: int) -> Iterator[Measurement]:
    def time_create(count: int) -> ProcessCost:
        episodes, flights = _get_episode_file(directory, count), f"oracle-{count}"
        time_command(directory, "evaluate", episodes, "--policy", "oracle", "--out", flights)
        return time_command(directory, "study", "create", flights, "--out", f"study-{count}")

    def time_report(count: int) -> ProcessCost:
        rng, path = Random(0), directory / f"ratings-{count}.csv"
        rows = (
            f"r{i % 10},e{i // 20},s{i // 10 % 2},path,{rng.randint(1, 5)}" for i in range(count)
        )
        write_lines(path, ["rater,episode,system,statement,score", *rows])
        options = "--ratings", path, "--out", f"report-{count}"
        return time_command(directory, "study", "report", *options)

    yield _measure_scaling("`study create`, {} flights", size, time_create)
    yield _measure_scaling("`study report`, {} random ratings", 100 * size, time_report)
