"""Flies an export of format 1, whose graphs contain the reader and the whole state machine."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from drone_nav.geometry.frames import Array
from drone_nav.io.array_files import Arrays
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.language.stored_reader import (
    Clause,
    ReaderHeader,
    Tokeniser,
    find_refusal,
    read_clauses,
)
from drone_nav.policies.model import FlyableModel
from drone_nav.policies.onnx.graphs import REAL_SUFFIX, ExportCard, Graph
from drone_nav.policies.onnx.runtime import name_inputs
from drone_nav.policies.snapshot import PolicyTrace, Watcher
from drone_nav.task.protocols import Action, Observation, TaskInfo

GRAPH_NAMES = ("words", "clause", "begin", "step", "recognise")


class Format1Export(FlyableModel):
    def __init__(self, directory: Path, card: ExportCard) -> None:
        super().__init__(card.config, card)
        names = [*GRAPH_NAMES, *["step" + REAL_SUFFIX] * card.config.two_domains]
        self.graphs = {name: Graph(directory, name) for name in names}
        self.tokeniser = Tokeniser(
            ReaderHeader(words=card.words, pieces=card.pieces, kinds=card.kinds)
        )

    def for_real_images(self) -> Self:
        model = copy.copy(self)
        model.graphs = self.graphs | {
            "step": self.graphs.get("step" + REAL_SUFFIX, self.graphs["step"])
        }
        return model

    def create_policy(self, watch: Watcher | None = None, keep_maps: bool = False) -> Format1Policy:
        return Format1Policy(self, watch, keep_maps)

    def compute_hash(self) -> str:
        return compute_content_hash(self.metadata, [graph.path for graph in self.graphs.values()])

    def encode_words(self, tokens: Arrays) -> Arrays:
        return self.graphs["words"](tokens)

    def read_clause(self, encoded: Array, span: Array) -> Arrays:
        return self.graphs["clause"]({"encoded": encoded, "spans": span})


def _build_script(clauses: Sequence[Clause]) -> tuple[Arrays, list[str]]:
    """Return the `script.*` inputs of `step.onnx`, and the text of each stage in them."""
    stages: list[Arrays] = []
    texts: list[str] = []
    for clause in clauses:
        stage = {name: value for name, value in clause.outputs.items() if name.startswith("cues.")}
        if stages and clause.outputs["again"]:
            stage["cues.kinds"] = stages[-1]["cues.kinds"]
        for through in (1, 0) if clause.outputs["twice"] else (0,):
            stages.append(stage | {"through": np.array(through, np.float32)})
            texts.append(clause.text)
    script = {f"script.{name}": np.array([[stage[name] for stage in stages]]) for name in stages[0]}
    return script | {"script.length": np.array([len(stages)], np.int64)}, texts


class Format1Policy:
    def __init__(self, model: Format1Export, watch: Watcher | None, keep_maps: bool) -> None:
        self.model = model
        self.maps: dict[int, Arrays] = {}
        self._watch = watch
        self._keep_maps = keep_maps

    def reset(self, tasks: Sequence[TaskInfo]) -> list[str | None]:
        self._flights: dict[int, tuple[Arrays, list[str]]] = {}
        reasons = []
        for slot, task in enumerate(tasks):
            clauses = read_clauses(self.model, self.model.tokeniser, task.instruction)
            refusal = self.model.check_unplanned_task(task) or find_refusal(
                task.instruction, clauses
            )
            reasons.append(None if refusal is None else str(refusal))
            if refusal is None:
                self._flights[slot] = _build_script(clauses)
        return reasons

    def act(self, slots: Array, observation: Observation) -> Action:
        graphs, give_up = self.model.graphs, []
        command, stop = np.empty((len(slots), 2)), np.empty(len(slots), bool)
        for row, slot in enumerate(slots.tolist()):
            state, texts = self._flights[slot]
            state |= name_inputs(seen=observation.select_rows(slice(row, row + 1)))
            if "stage" not in state:
                state |= graphs["begin"](state) | self.maps.get(slot, {})
            state |= graphs["step"](state)
            command[row], stop[row] = state["command"][0], state["finished"][0]
            text = texts[min(state["stage"][0], len(texts) - 1)]
            give_up.append(
                f"it did not find the goal of {text!r}" if state["given_up"][0] else None
            )
            if self._keep_maps:
                self.maps[slot] = {k: v for k, v in state.items() if k.startswith("map.")}
            if self._watch and row == 0:
                self._watch(
                    PolicyTrace(
                        graphs["recognise"](state)["kinds"][0],
                        state["map.observed"][0, 0],
                        state["belief.cells"][0],
                        state["belief.unseen"][0],
                        np.zeros(2),
                        self.model.config.world.size_m,
                    )
                )
        return Action(command, stop, give_up)
