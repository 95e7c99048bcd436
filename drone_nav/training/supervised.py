"""Stage 1's trainer."""

import math
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch
from torch import Tensor

from drone_nav.data.recordings import Recording, list_recordings, read_recording
from drone_nav.geometry.frames import Array
from drone_nav.policies.oracle import OraclePolicy
from drone_nav.task.rollout import run_rollouts
from drone_nav.training.corpus import label_episode
from drone_nav.training.discriminator_trainer import DiscriminatorTrainer
from drone_nav.training.encoder_pretrainer import EncoderPretrainer
from drone_nav.training.planning_losses import compute_planning_losses
from drone_nav.training.trainer import NetworkTrainer, TrainerSetup, get_lr_scale
from drone_nav.viz.maps import render_training_examples

ORACLE_BATCH_SIZE = 64
WARM_UP_STEPS = 40
ARCHIVE_REFRESH_STEPS = 20
FULL_ARCHIVE_SIZE, FULL_REAL_ARCHIVE_SIZE = 200, 60
"""With fewer flights than this, with one domain or two, `archive_share` shrinks in proportion."""
MAX_GRADIENT_NORM = 5.0


class SupervisedTrainer(NetworkTrainer):
    """Trains on a replay buffer of the oracle's and Stage 2's flights, and on recordings."""

    name = "stage1"

    def __init__(self, setup: TrainerSetup) -> None:
        super().__init__(setup)
        self.settings, stage1 = setup.config.supervised, self.model.stage1
        self.replay: deque[Recording] = deque(maxlen=self.settings.replay)
        self._vehicle = setup.vehicles.simulator(
            setup.config.model.world, ORACLE_BATCH_SIZE, blind=False
        )
        self._archive_paths: list[Path] = []
        self._flight_deficit = 0.0
        """The number of new flights that `settings.reuse` calls for, less those received."""
        self._two_domains = self.config.model.two_domains
        has_critic = self._two_domains and self.settings.critic
        self._discriminator = (
            DiscriminatorTrainer(stage1, self.config.model.world) if has_critic else None
        )
        self._pretrainer = EncoderPretrainer(self) if self.settings.primer_steps else None
        # Gradients are clipped by group, so that one part's early errors do not stall the others.
        text_module = self.objective.get_text_module()
        perception = (
            part for part in stage1.children() if part not in (text_module, stage1.lingunet)
        )
        groups = [
            [parameter for part in perception for parameter in part.parameters()],
            list(text_module.parameters()),
            list(stage1.lingunet.parameters()),
        ]
        self.optimiser = torch.optim.AdamW(
            [{"params": group} for group in groups],
            betas=(0.9, 0.98),
            weight_decay=self.settings.weight_decay,
            fused=True,
        )

    def get_running_statistics(self) -> list[Tensor]:
        return [buffer for name, buffer in self.model.named_buffers() if ".running_" in name]

    def add_recordings(self, recordings: Sequence[Recording]) -> None:
        self.replay.extend(recordings)
        self._flight_deficit = max(self._flight_deficit - len(recordings), -ORACLE_BATCH_SIZE)

    def run_step(self, progress: float) -> dict[str, float]:
        settings, rng = self.settings, Random(f"{self.seed} {self.step_count}")
        metrics = self._pretrainer.run_due_steps() if self._pretrainer else {}
        self._flight_deficit += settings.batch / settings.reuse
        # All of a team refill at the same step, so that none waits for another's turn.
        while self.team.all_reduce_max(self._needs_flights)[0]:
            self._record_oracle_flights()
        archived = self._sample_archive(rng)
        simulated = rng.choices(self.replay, k=settings.batch - len(archived))
        if self._discriminator and archived:
            self._discriminator.train_critic(rng, self._sample_archive(rng), self.replay)
        losses, self._images = compute_planning_losses(
            self.objective,
            settings,
            rng,
            simulated + archived,
            real_count=len(archived) * self._two_domains,
            critic=self._discriminator.critic if self._discriminator else None,
        )
        self.step_count += 1
        scale = min(self.step_count / WARM_UP_STEPS, get_lr_scale(progress * settings.anneal))
        total = torch.stack([getattr(settings, name) * loss for name, loss in losses.items()]).sum()
        self.apply_gradients(total, settings.learning_rate * scale, MAX_GRADIENT_NORM)
        metrics |= {name: loss.item() for name, loss in losses.items()}
        return metrics | ({"archive/flights": len(self._archive_paths)} if archived else {})

    @property
    def _needs_flights(self) -> bool:
        return self._flight_deficit > ORACLE_BATCH_SIZE or not self.replay

    def _record_oracle_flights(self) -> None:
        episodes = self.sample_episodes(min(ORACLE_BATCH_SIZE, self.settings.replay))
        flights = run_rollouts(
            OraclePolicy(episodes), self._vehicle, episodes, self.config.seed, record=True
        )
        pairs = zip(episodes, (flight.observations for flight in flights), strict=True)
        self.add_recordings([Recording(episode, flight) for episode, flight in pairs if flight])

    def _sample_archive(self, rng: Random) -> list[Recording]:
        """Sample external vehicles' flights. A small archive gives fewer, to limit overfitting."""
        settings = self.settings
        if self.step_count % ARCHIVE_REFRESH_STEPS == 0 or not self._archive_paths:
            self._archive_paths = list_recordings(self.setup.archive_directory)
            if self.config.recordings:
                self._archive_paths += list_recordings(Path(self.config.recordings))
        full_size = FULL_REAL_ARCHIVE_SIZE if self._two_domains else FULL_ARCHIVE_SIZE
        fraction = settings.archive_share * min(len(self._archive_paths) / full_size, 1)
        count = min(math.ceil(fraction * settings.batch), settings.batch - self._two_domains)
        paths = rng.choices(self._archive_paths, k=count)
        return [
            Recording(label_episode(episode, self.setup.corpus.lexicon), observations)
            for episode, observations in (read_recording(p, self.model.catalogue) for p in paths)
        ]

    def render_batch(self) -> Array:
        """Return an image of the last step's frames, groundings, predictions and targets."""
        return render_training_examples(*(tensor[-6:].numpy(force=True) for tensor in self._images))
