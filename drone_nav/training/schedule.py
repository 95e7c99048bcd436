"""Steps the trainers, tracks a run's progress, and decides when they save."""

import itertools
import time
from collections.abc import Iterator

from drone_nav.training.checkpoint import Checkpoint, trains_parser
from drone_nav.training.control import ControlTrainer
from drone_nav.training.corpus_parser_trainer import CorpusParserTrainer
from drone_nav.training.run_directory import StepResult
from drone_nav.training.trainer import Trainer, TrainerSetup


class IntervalTimer:
    def __init__(self, period_s: float) -> None:
        self._period_s, self._last_time = period_s, time.monotonic()

    def is_due(self) -> bool:
        """Return True once in each period."""
        if time.monotonic() - self._last_time < self._period_s:
            return False
        self._last_time = time.monotonic()
        return True


class TrainerRunner:
    """Steps `trainer` from the state in `checkpoint`."""

    def __init__(self, trainer: Trainer, checkpoint: Checkpoint) -> None:
        trainer.load_state(checkpoint.state)
        self._trainer, self._config = trainer, trainer.config
        self._start_time = time.monotonic() - checkpoint.metadata.elapsed_s
        self._checkpoint_timer = IntervalTimer(self._config.checkpoint_s)

    @property
    def elapsed_s(self) -> float:
        return time.monotonic() - self._start_time

    @property
    def progress(self) -> float:
        """The completed fraction of the run. Only the supervised trainer's value is used."""
        steps, minutes = self._config.steps, self._config.minutes
        return min(self._trainer.step_count / steps if steps else self.elapsed_s / 60 / minutes, 1)

    def run_step(
        self, progress: float, extra_metrics: dict[str, float] | None = None
    ) -> StepResult:
        trainer = self._trainer
        result = self._create_result(progress, trainer.run_step(progress) | (extra_metrics or {}))
        if not self._checkpoint_timer.is_due():
            return result
        return self._add_state(result)._replace(image=trainer.render_batch())

    def get_final_result(self, progress: float) -> StepResult:
        trainer, metrics = self._trainer, dict[str, float]()
        if trainer.team.size > 1:
            divergence = trainer.compute_weight_divergence()
            metrics = {"team/size": trainer.team.size, "team/disagreement": divergence}
        return self._add_state(self._create_result(progress, metrics))

    def _create_result(self, progress: float, metrics: dict[str, float]) -> StepResult:
        trainer = self._trainer
        return StepResult(trainer.name, progress, self.elapsed_s, trainer.step_count, metrics)

    def _add_state(self, result: StepResult) -> StepResult:
        return result._replace(
            state=self._trainer.get_state(), parser=self._trainer.export_parser()
        )


class AlternatingTrainer:
    """Alternates Stage 2's trainer and, if the run has a corpus to teach it, the parser's."""

    def __init__(self, setup: TrainerSetup, checkpoint: Checkpoint) -> None:
        self._config, self.control = setup.config, ControlTrainer(setup)
        self._control_runner = TrainerRunner(self.control, checkpoint)
        self._parser_runner = None
        if trains_parser(setup.config, setup.corpus):
            self._parser_runner = TrainerRunner(CorpusParserTrainer(setup), checkpoint)

    def run_iteration(
        self, progress: float, extra_metrics: dict[str, float] | None = None
    ) -> Iterator[StepResult]:
        """Run one controller update, then parser updates until they have used `reading_share` of
        the iteration's wall time. `progress` is in [0, 1]."""
        config, start_time = self._config, time.monotonic()
        yield self._control_runner.run_step(progress, extra_metrics)
        if self._parser_runner is None:
            return
        duration_s = (time.monotonic() - start_time) / (1 - config.supervised.reading_share)
        for step_count in itertools.count(1):
            yield self._parser_runner.run_step(progress)
            is_done = time.monotonic() > start_time + duration_s
            if config.deterministic:
                is_done = step_count == config.steps_per_iteration
            if self.control.team.all_reduce_max(is_done)[0]:
                return

    def get_final_results(self, progress: float) -> list[StepResult]:
        runners = self._parser_runner, self._control_runner
        return [runner.get_final_result(progress) for runner in runners if runner]
