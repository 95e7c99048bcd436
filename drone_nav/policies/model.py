"""A trained model or its export, as policies and commands use it. No torch is imported."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np

from drone_nav.assets.catalogue import Catalogue
from drone_nav.geometry.frames import Array
from drone_nav.language.stored_reader import StoredReader
from drone_nav.policies.backend import Backend
from drone_nav.policies.config import ModelConfig
from drone_nav.policies.metadata import ModelMetadata
from drone_nav.policies.snapshot import Watcher
from drone_nav.task.plan import Plan, Refusal
from drone_nav.task.protocols import Policy, TaskInfo


class InstructionParser(Protocol):
    def parse(self, instructions: Sequence[str], catalogue: Catalogue) -> list[Plan | Refusal]: ...

    def match_names(
        self, descriptions: Sequence[str], catalogue: Catalogue
    ) -> list[dict[str, float]]: ...

    def save(self, path: Path) -> None: ...

    def compute_hash(self) -> str: ...


class FlyableModel(ABC):
    def __init__(self, config: ModelConfig, metadata: ModelMetadata) -> None:
        self.config = config
        self.metadata = metadata
        self.kinds = metadata.kinds
        self.words = metadata.words
        self.catalogue = metadata.create_catalogue()

    @abstractmethod
    def create_policy(self, watch: Watcher | None = None, keep_maps: bool = False) -> Policy:
        """Return a policy that calls `watch` after each decision.

        With `keep_maps`, a flight begins with the map of the previous flight in its slot.
        """

    @abstractmethod
    def for_real_images(self) -> Self:
        """Return a copy that uses the real domain's ResNet, or `self` if it has one domain."""

    @abstractmethod
    def compute_hash(self) -> str:
        """Return the content hash of everything that determines how the model flies."""

    @property
    def runs_torch_on_cpu(self) -> bool:
        return False

    @property
    def flies_plans(self) -> bool:
        """Whether its policy has the plan executor, which also flies arenas of any size."""
        return False

    @property
    def required_size_m(self) -> float | None:
        """The side of the only arena that it flies, or None if it flies any."""
        return None if self.flies_plans else self.config.world.size_m

    def check_unplanned_task(self, task: TaskInfo) -> str | None:
        """Return why a policy that has no plan executor cannot fly `task`, if it cannot."""
        if task.plan is not None:
            return "this model flies instructions only, and the task has a typed plan"
        size_m, (x_m, y_m) = self.config.world.size_m, task.extent_m
        if not np.allclose(task.extent_m, size_m):
            return f"this model flies a {size_m:g} m square arena only, not {x_m:g} x {y_m:g} m"
        return None


class Model(FlyableModel):
    """A network that a `Backend` runs."""

    own_parser: InstructionParser | None = None
    """A parser trained for this model, or the reader that a model of formats 1 to 3 contains."""

    @abstractmethod
    def create_backend(self) -> Backend[Any]: ...

    def create_policy(self, watch: Watcher | None = None, keep_maps: bool = False) -> Policy:
        from drone_nav.policies.default.policy import DefaultPolicy
        from drone_nav.policies.pvn2.policy import Pvn2Policy

        return (DefaultPolicy if self.flies_plans else Pvn2Policy)(self, watch, keep_maps)

    @property
    def flies_plans(self) -> bool:
        return self.config.language.grounding == "words"

    @property
    def parser(self) -> InstructionParser:
        """`own_parser`, or else the package's. The PVN2 policy uses none."""
        if self.own_parser:
            return self.own_parser
        from drone_nav.language.parser import load_parser

        return load_parser()

    def compute_parser_hash(self) -> str:
        """Return the content hash of `parser`, or "" if the policy uses none."""
        return self.parser.compute_hash() if self.flies_plans else ""

    def encode_gists(self, texts: Sequence[str]) -> Array:
        """Return `LegCondition.gist` (n, reader_width) for the `texts` of plan steps."""
        if texts and isinstance(self.own_parser, StoredReader) and self.own_parser.header.has_gist:
            return self.own_parser.encode_gists(texts)
        return np.zeros((len(texts), self.config.language.reader_width), np.float32)
