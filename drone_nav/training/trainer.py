"""The base classes of SuReAL's trainers: data sampling, optimiser steps and checkpoint state."""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from drone_nav.data.generator import generate_episode
from drone_nav.geometry.frames import Array
from drone_nav.io.array_files import Arrays
from drone_nav.policies.metadata import ModelMetadata
from drone_nav.policies.model_files import get_weights, load_weights, select_device
from drone_nav.task.episode import Episode
from drone_nav.task.protocols import VehicleFactories
from drone_nav.team import Team
from drone_nav.training.config import TrainConfig
from drone_nav.training.corpus import Corpus
from drone_nav.training.default_objective import DefaultObjective
from drone_nav.training.objective import Objective
from drone_nav.training.parser_file import ParserFile
from drone_nav.training.pvn2_objective import Pvn2Objective

FEATURED_FRACTION = 0.5
"""The fraction of generated episodes that refer to a custom landmark, if the model has any."""
OBJECTIVES: dict[str, Callable[[Any], Objective[Any]]] = {
    "words": DefaultObjective,
    "sentence": Pvn2Objective,
}
"""By `model.language.grounding`."""


class TrainerSetup(NamedTuple):
    """The arguments of every trainer. It can be sent to a child process."""

    config: TrainConfig
    metadata: ModelMetadata
    vehicles: VehicleFactories
    archive_directory: Path
    """Receives the flights made on `vehicles.instances`."""
    corpus: Corpus = Corpus()
    parser: ParserFile | None = None
    """The model's own parser, if it has one."""
    team: Team = Team()
    """The trainers that take each step together with this one, each on its own data."""
    local_rank: int = 0
    """The index among the trainers on this machine, which selects a GPU."""


def get_lr_scale(progress: float) -> float:
    """Return 1 for `progress` up to 0.4, and then a cosine decay to 0.01 at 1."""
    return 0.01 + 0.99 * math.cos(max(progress - 0.4, 0) / 0.6 * math.pi / 2) ** 2


class Trainer(ABC):
    name: str
    """Prefixes its logs and its arrays in a checkpoint."""
    optimiser: torch.optim.Optimizer

    def __init__(self, setup: TrainerSetup) -> None:
        self.setup, self.config, self.team = setup, setup.config, setup.team
        self.seed = self.config.seed + 2**32 * self.team.rank
        use_cpu = self.config.device == "cpu"
        self.device = torch.device("cpu") if use_cpu else select_device(setup.local_rank)
        self.step_count = self.episode_count = 0

    @abstractmethod
    def run_step(self, progress: float) -> dict[str, float]:
        """Take one step at `progress` in [0, 1] of the run, and return the metrics to log."""

    def get_parameters(self) -> list[Tensor]:
        return [parameter for group in self.optimiser.param_groups for parameter in group["params"]]

    def get_running_statistics(self) -> list[Tensor]:
        """Return the buffers that a step changes without gradients, such as batch norm's means."""
        return []

    def render_batch(self) -> Array | None:
        """Return an image of the last step for the log, if the trainer has one."""
        return None

    def export_parser(self) -> ParserFile | None:
        """Return the parser, if the trainer trains one."""
        return None

    def count_corpus_samples(self, rng: Random, batch_size: int) -> int:
        """Return the corpus's part of a batch, rounded at random."""
        return int(self.config.episodes_share * batch_size + rng.random())

    def apply_gradients(self, loss: Tensor, learning_rate: float, max_norm: float) -> None:
        """Take an optimiser step. Each parameter group is clipped to `max_norm` separately, and
        its optional `lr_scale` multiplies `learning_rate`."""
        self.optimiser.zero_grad()
        loss.backward()
        if self.team.size > 1:
            tensors = self.get_running_statistics()
            for parameter in self.get_parameters():
                if parameter.grad is None:
                    parameter.grad = torch.zeros_like(parameter)
                tensors.append(parameter.grad)
            self.team.all_reduce_mean(tensors)
        for group in self.optimiser.param_groups:
            group["lr"] = learning_rate * group.get("lr_scale", 1)
            nn.utils.clip_grad_norm_(
                group["params"], max_norm, error_if_nonfinite=True, foreach=True
            )
        self.optimiser.step()

    def compute_weight_divergence(self) -> float:
        """Return the largest difference of any weight within the team, which should be 0."""
        tensors = [*self.get_parameters(), *self.get_running_statistics()]
        values = torch.cat([tensor.detach().flatten() for tensor in tensors])
        spread = self.team.all_reduce(values, "MAX") + self.team.all_reduce(-values, "MAX")
        return float(spread.max())

    def get_state(self) -> Arrays:
        """Return the arrays from which `load_state` resumes."""
        return {f"{self.name}:counts": np.array([self.step_count, self.episode_count])}

    def load_state(self, state: Arrays) -> None:
        """Resume from `state`, which may hold other trainers' arrays too."""
        if (counts := state.get(f"{self.name}:counts")) is not None:
            self.step_count, self.episode_count = counts.tolist()
            torch.manual_seed(self.seed + self.step_count)


class NetworkTrainer(Trainer):
    """Trains the submodule of the model that is called `name`, on episodes of the train split."""

    def __init__(self, setup: TrainerSetup) -> None:
        super().__init__(setup)
        torch.manual_seed(self.config.seed)
        self.model = setup.metadata.create_network(self.config.model).to(self.device)
        if setup.parser and setup.parser.is_stored_reader:  # the source of `LegCondition.gist`
            self.model.own_parser = setup.parser.load_parser(self.config.model.language)
        self.model.stage1.mixed_precision = self.config.mixed_precision
        self.objective = OBJECTIVES[self.config.model.language.grounding](self.model)
        if self.team.rank:
            torch.manual_seed(self.seed)
        self._count_lock = threading.Lock()

    def sample_episodes(self, count: int) -> list[Episode]:
        """Return episodes of the corpus, each with a new id, and unseen generated episodes."""
        seed, corpus = 2 * self.seed + (self.name == "stage1"), self.setup.corpus.episodes
        with self._count_lock:
            first, self.episode_count = self.episode_count, self.episode_count + count
        rng = Random(f"{seed} {first}")
        corpus_count = self.count_corpus_samples(rng, count) if corpus else 0
        episodes = [
            episode.model_copy(update={"id": f"{rng.getrandbits(64):x}"})
            for episode in rng.choices(corpus, k=corpus_count)
        ]
        usual = self.objective.create_generator_config()
        featured = usual._replace(featured_kinds=tuple(self.model.catalogue.custom))
        for index in range(first + len(episodes), first + count):
            config = featured if rng.random() < FEATURED_FRACTION else usual
            episodes.append(generate_episode("train", index, self.config.model.world, seed, config))
        return episodes

    def get_weights(self) -> Arrays:
        """Return the weights that it trains, under their names in the model."""
        weights = get_weights(self.model.get_submodule(self.name))
        return {f"{self.name}.{name}": array for name, array in weights.items()}

    def get_state(self) -> Arrays:
        state = super().get_state() | self.get_weights()
        for index, moments in self.optimiser.state_dict()["state"].items():
            for key, value in moments.items():
                state[f"{self.name}/{index}/{key}"] = value.cpu().numpy().copy()
        return state

    def load_state(self, state: Arrays) -> None:
        super().load_state(state)
        load_weights(self.model, state)
        optimiser_state, parameters = self.optimiser.state_dict(), self.get_parameters()
        for name in (name for name in state if name.startswith(f"{self.name}/")):
            (_, index, key), value = name.split("/"), torch.tensor(state[name])
            if value.dim():  # a fused optimiser needs the memory format of the parameter
                value = torch.empty_like(parameters[int(index)]).copy_(value)
            optimiser_state["state"].setdefault(int(index), {})[key] = value
        self.optimiser.load_state_dict(optimiser_state)
