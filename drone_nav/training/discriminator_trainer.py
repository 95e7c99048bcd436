"""Trains the critic that aligns the real domain's image features with the simulator's."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor

from drone_nav.data.recordings import Recording
from drone_nav.perception.mapper import Mapper
from drone_nav.task.world import World
from drone_nav.training.critic import Critic

STEPS_PER_CALL, FRAMES_PER_STEP = 5, 2
LEARNING_RATE = 1e-3


class DiscriminatorTrainer:
    def __init__(self, mapper: Mapper, world: World) -> None:
        self._mapper, self._device = mapper, mapper.grid.axis.device
        blank = torch.zeros(1, world.camera.height, world.camera.width, 3, device=self._device)
        self.critic = Critic(*self._encode_images(blank, is_real=False).shape[1:]).to(self._device)
        self._optimiser = torch.optim.Adam(self.critic.parameters(), LEARNING_RATE, fused=True)

    def train_critic(
        self, rng: Random, real: Sequence[Recording], simulated: Sequence[Recording]
    ) -> None:
        """Take `STEPS_PER_CALL` steps, each on new frames of the `real` and `simulated` flights."""
        features = [
            self._encode_images(self._sample_frames(rng, recordings), is_real).chunk(STEPS_PER_CALL)
            for recordings, is_real in ((real, True), (simulated, False))
        ]
        for real_features, simulated_features in zip(*features, strict=True):
            self._optimiser.zero_grad()
            (-self.critic(real_features, simulated_features)).backward()
            self._optimiser.step()
            self.critic.clip_weights()

    def _sample_frames(self, rng: Random, recordings: Sequence[Recording]) -> Tensor:
        sampled = rng.choices(recordings, k=STEPS_PER_CALL * FRAMES_PER_STEP)
        frames = [flight.image[rng.randrange(len(flight.image))] for _, flight in sampled]
        return torch.tensor(np.stack(frames), device=self._device)

    @torch.no_grad()
    def _encode_images(self, images: Tensor, is_real: bool) -> Tensor:
        """Encode in evaluation mode, which leaves batch norm's statistics unchanged."""
        was_training = self._mapper.training
        features = self._mapper.eval().encode_images(images, is_real)
        self._mapper.train(was_training)
        return features
