"""An exported model, which ONNX Runtime runs without torch."""

import copy
from pathlib import Path
from typing import Any, Self

import numpy as np

from drone_nav.errors import InputError
from drone_nav.geometry.frames import Array
from drone_nav.geometry.pytree import flatten_with_names
from drone_nav.io.array_files import Arrays
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.language.parser import PARSER_FILE
from drone_nav.perception.maps import Detections, FeatureMap
from drone_nav.planning.conditions import Condition, LegOutput
from drone_nav.policies.backend import Backend
from drone_nav.policies.model import Model
from drone_nav.policies.onnx.graphs import GRAPH_NAMES, REAL_SUFFIX, ExportCard, Graph
from drone_nav.policies.parser_files import load_own_parser
from drone_nav.task.protocols import Observation


def name_inputs(**trees: Any) -> Arrays:
    """Return the leaves of `trees` by their graph input names, with floats as float32."""
    return {
        name: leaf.astype(np.float32, copy=False) if leaf.dtype.kind == "f" else leaf
        for prefix, tree in trees.items()
        for name, leaf in flatten_with_names(tree, prefix).items()
    }


def _run_rows(graph: Graph, **trees: Any) -> list[Array]:
    """Run `graph` on each row of `trees`, and return its outputs in order, concatenated."""
    inputs = name_inputs(**trees)
    outputs = (
        graph({name: leaf[row : row + 1] for name, leaf in inputs.items()}).values()
        for row in range(len(inputs["map.weight"]))
    )
    return [np.concatenate(rows) for rows in zip(*outputs, strict=True)]


class ExportedModel(Model, Backend[Array]):
    """An export of format 2. It is its own backend."""

    def __init__(self, directory: Path, card: ExportCard) -> None:
        super().__init__(card.config, card)
        names = [*GRAPH_NAMES, *["perceive" + REAL_SUFFIX] * card.config.two_domains]
        self._graphs = {name: Graph(directory, name) for name in names}
        self.own_parser = load_own_parser(directory, card.config.language)
        if self.own_parser is None and self.flies_plans:
            raise InputError(f"{directory / PARSER_FILE}: missing; export the model again")

    def for_real_images(self) -> Self:
        if not self.config.two_domains:
            return self
        model = copy.copy(self)
        model._graphs = self._graphs | {"perceive": self._graphs["perceive" + REAL_SUFFIX]}
        return model

    def compute_hash(self) -> str:
        paths = [graph.path for graph in self._graphs.values()]
        return compute_content_hash(self.metadata, paths, self.compute_parser_hash())

    def create_backend(self) -> Self:
        return self

    def create_map(self, batch_size: int) -> FeatureMap[Array]:
        channels, cells = self.config.map.channels, self.config.map.cells
        shapes = ((batch_size, depth, cells, cells) for depth in (channels, 1, 1))
        return FeatureMap(*(np.zeros(shape, np.float32) for shape in shapes))

    def update_map(self, map_: FeatureMap[Array], observation: Observation) -> FeatureMap[Array]:
        return FeatureMap(*_run_rows(self._graphs["perceive"], map=map_, seen=observation))

    def detect_objects(self, map_: FeatureMap[Array]) -> Detections[Array]:
        return Detections(*_run_rows(self._graphs["detect"], map=map_))

    def decide(
        self,
        map_: FeatureMap[Array],
        condition: Condition[Array],
        lag_s: Array,
        observation: Observation,
    ) -> LegOutput[Array]:
        graph = self._graphs["decide"]
        return LegOutput(*_run_rows(graph, map=map_, leg=condition, lag_s=lag_s, seen=observation))

    def classify_cells(self, map_: FeatureMap[Array]) -> Array:
        return _run_rows(self._graphs["recognise"], map=map_)[0]

    def get_observed(self, map_: FeatureMap[Array]) -> Array:
        return map_.observed[:, 0]
