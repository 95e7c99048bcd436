"""Shows a run's progress on standard error."""

from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from drone_nav.training.config import TrainConfig
from drone_nav.training.run_directory import StepResult
from drone_nav.training.schedule import IntervalTimer
from drone_nav.training.supervised import SupervisedTrainer

LOG_PERIOD_S = 60.0


def estimate_remaining_s(config: TrainConfig, result: StepResult) -> float:
    """Return the time left after a `result` of the supervised trainer."""
    if config.steps:
        return result.elapsed_s * (config.steps / max(result.step_count, 1) - 1)
    return max(60 * config.minutes - result.elapsed_s, 0)


def track_progress(results: Iterable[StepResult], config: TrainConfig) -> Iterator[StepResult]:
    """Yield `results` under a progress bar or, without a terminal, with one line a minute."""
    console, log_timer, success_text = Console(stderr=True), IntervalTimer(LOG_PERIOD_S), ""
    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task("starting", total=1)
        for result in results:
            yield result
            if (success := result.metrics.get("flights/success")) is not None:
                success_text = f", {success:.0%} of the last flights succeeded"
            if result.trainer_name == SupervisedTrainer.name and result.step_count:
                minutes, seconds = divmod(round(estimate_remaining_s(config, result)), 60)
                status = f"{minutes}:{seconds:02} left, step {result.step_count}{success_text}"
                bar.update(task, completed=result.progress, description=status)
                if not console.is_terminal and log_timer.is_due():
                    console.print(f"{result.progress:4.0%} {status}", highlight=False)
