"""The inputs of a run over a set of episodes, and their content hash."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.evaluation.replay_settings import ReplaySettings
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.policies.model import FlyableModel
from drone_nav.policies.snapshot import Watcher
from drone_nav.task.episode import Episode
from drone_nav.task.episode_hash import compute_episode_hash
from drone_nav.task.protocols import Policy
from drone_nav.task.world import World


class PolicySource(NamedTuple):
    """A run's policy. Exactly one of `model`, `factory` and `custom_policy` is set."""

    name: str
    model: FlyableModel | None = None
    model_directory: str | None = None
    """Absolute. None for the shipped model, and for one that was passed in memory."""
    factory: Callable[[Sequence[Episode]], Policy] | None = None
    """Creates a baseline for the given episodes."""
    custom_policy: Policy | None = None
    code: bytes = b""
    """The source of the module from which `custom_policy` was imported by name."""

    @property
    def world(self) -> World:
        return self.model.config.world if self.model else World()

    @property
    def required_size_m(self) -> float | None:
        return self.model.required_size_m if self.model else None

    @property
    def catalogue(self) -> Catalogue:
        return self.model.catalogue if self.model else BUILT_IN_CATALOGUE

    def create_policy(
        self,
        episodes: Sequence[Episode] = (),
        watch: Watcher | None = None,
        keep_maps: bool = False,
    ) -> Policy:
        """Only the oracle uses `episodes`, and only a model uses `watch` and `keep_maps`."""
        if self.model:
            return self.model.create_policy(watch, keep_maps)
        policy = self.factory(episodes) if self.factory else self.custom_policy
        assert policy is not None
        return policy

    def compute_hash(self) -> str:
        """Hash the model, or else the name, `code` and the custom policy's attributes."""
        if self.model:
            return self.model.compute_hash()
        attributes = _extract_data(getattr(self.custom_policy, "__dict__", {}))
        module_name = type(self.custom_policy).__module__
        return compute_content_hash(self.name, module_name, self.code, attributes)

    def create_replay_settings(
        self, vehicle: str = "", seed: int = 0, blind: bool = False, is_sequence: bool = False
    ) -> ReplaySettings:
        return ReplaySettings(
            vehicle=vehicle,
            seed=seed,
            blind=blind,
            world=self.world,
            model=self.model_directory,
            model_hash=self.model.compute_hash() if self.model else None,
            is_sequence=is_sequence,
        )


class EvaluationSetup(NamedTuple):
    episodes: Sequence[Episode]
    policy: Policy
    source: PolicySource
    world: World
    metadata: dict[str, object]
    """The entries of `summary.json` that describe the run."""
    catalogue: Catalogue = BUILT_IN_CATALOGUE

    @property
    def model(self) -> FlyableModel | None:
        return self.source.model

    def compute_hash(self, options: object) -> str:
        """Hash everything that determines the flights. `options` holds the vehicle and the seed.

        File names are left out, so that a run resumes after its inputs have moved.
        """
        episode_hashes = [compute_episode_hash(episode) for episode in self.episodes]
        return compute_content_hash(episode_hashes, self.source.compute_hash(), self.world, options)


def _extract_data(value: Any) -> object:
    """Return the hashable data in a custom policy's attribute. Other objects give their class."""
    match value:
        case None | int() | float() | str() | bytes() | np.ndarray() | np.generic() | BaseModel():
            return value
        case Path():
            return str(value)
        case Mapping():
            return {str(key): _extract_data(item) for key, item in value.items()}
        case list() | tuple():
            return [_extract_data(item) for item in value]
        case object(state_dict=get_state):  # a torch module
            return _extract_data(get_state())
        case object(detach=detach):  # a tensor
            return detach().cpu().double().numpy()
        case _:
            return type(value).__qualname__
