"""Traces a network's own functions into ONNX graphs."""

import copy
import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import optree
import torch
from torch import Tensor, nn

from drone_nav.errors import MissingPackage
from drone_nav.geometry.pytree import flatten_with_names
from drone_nav.io.atomic import write_atomically, write_lines
from drone_nav.language.parser import PARSER_FILE
from drone_nav.perception.maps import FeatureMap
from drone_nav.perception.projection import ObservationBatch
from drone_nav.policies.network import Navigator
from drone_nav.policies.onnx.graphs import (
    CARD_FILE,
    GRAPH_NAMES,
    MISSING_ONNX_MESSAGE,
    NEXT_PREFIX,
    REAL_SUFFIX,
    ExportCard,
    get_graph_path,
)
from drone_nav.policies.parser_files import READER_FILE, save_parser
from drone_nav.task.protocols import Observation

type Tensors = dict[str, Tensor]

OPSET = 20
EXPORT_FILES = (
    *(CARD_FILE, PARSER_FILE, READER_FILE),
    *(f"{name}.onnx" for name in (*GRAPH_NAMES, "perceive" + REAL_SUFFIX)),
)
VARIABLE_LENGTH_INPUT = "leg.words"


class _FlatFunction(nn.Module):
    """Wraps a `function` of pytrees as a module that takes and returns their leaves."""

    def __init__(self, model: nn.Module, function: Callable[..., Tensors], arguments: Any) -> None:
        super().__init__()
        self.model = model
        self._function = function
        self._structure = optree.tree_structure(arguments)

    def forward(self, *leaves: Tensor) -> tuple[Tensor, ...]:
        arguments: Any = self._structure.unflatten(leaves)
        return tuple(output.clone() for output in self._function(*arguments).values())


class _OnnxLSTM(nn.Module):
    """An `nn.LSTM` as ONNX's own operator. Tracing torch's would fix the sequence length."""

    def __init__(self, lstm: nn.LSTM) -> None:
        super().__init__()
        self.lstm = lstm
        onnx_gate_order = [0, 3, 1, 2]
        input_weight, hidden_weight, *biases = (
            weight.unflatten(0, (4, -1))[onnx_gate_order].flatten(0, 1)[None]
            for weight in lstm.parameters()
        )
        self.weights = nn.ParameterList([input_weight, hidden_weight, torch.cat(biases, dim=1)])

    def forward(self, inputs: Tensor) -> tuple[Tensor, None]:
        width = self.lstm.hidden_size
        outputs = torch.onnx.ops.symbolic(
            "LSTM",
            (inputs.transpose(0, 1), *self.weights),
            {"hidden_size": width},
            dtype=inputs.dtype,
            shape=(inputs.shape[1], 1, 1, width),
        )
        return outputs[:, 0].transpose(0, 1), None


def _write_graph(
    path: Path, model: nn.Module, function: Callable[..., Tensors], **arguments: Any
) -> None:
    """Trace `function(*arguments.values())`. Each keyword is the prefix of its inputs' names."""
    try:
        from onnx_ir.passes.common import ClearMetadataAndDocStringPass
        from onnxscript import opset20 as op
        from onnxscript import optimizer
    except ImportError:
        raise MissingPackage(MISSING_ONNX_MESSAGE) from None

    def translate_lerp(start: Any, end: Any, weight: Any) -> Any:
        return op.Add(start, op.Mul(weight, op.Sub(end, start)))

    inputs: Tensors = {}
    for prefix, tree in arguments.items():
        inputs |= flatten_with_names(tree, prefix)
    dynamic_axes = tuple(
        {1: torch.export.Dim.DYNAMIC} if name == VARIABLE_LENGTH_INPUT else None for name in inputs
    )
    program = torch.onnx.export(
        _FlatFunction(model, function, list(arguments.values())).eval(),
        tuple(leaf.contiguous().clone() for leaf in inputs.values()),
        input_names=[*inputs],
        output_names=[*function(*arguments.values())],
        dynamic_shapes=(dynamic_axes,),
        custom_translation_table={torch.ops.aten.lerp.Tensor: translate_lerp},
        opset_version=OPSET,
        optimize=False,  # its rewrite rules would drop the 1e-9 that guards a division
        verbose=False,
    )
    assert program is not None
    optimizer.fold_constants(program.model)
    optimizer.remove_unused_nodes(program.model)
    graph = program.model.graph
    for unused_input in [value for value in graph.inputs if not value.uses()]:
        graph.inputs.remove(unused_input)
    ClearMetadataAndDocStringPass()(program.model)  # stack traces contain local file paths
    with write_atomically(path) as temporary_path:
        program.save(temporary_path, external_data=False)


def _write_perceive_graph(path: Path, model: Navigator[Any], seen: Observation) -> None:
    def perceive(map_: FeatureMap[Tensor], seen: Observation) -> Tensors:
        observation = ObservationBatch.from_observation(seen, model.device)
        return flatten_with_names(model.stage1.update_map(map_, observation), NEXT_PREFIX + "map")

    _write_graph(path, model, perceive, map=model.stage1.create_empty_map(1), seen=seen)


@torch.no_grad()
def export_model(model: Navigator[Any], directory: Path) -> None:
    """Write `model` into `directory`. The card is written last, so it marks a complete export."""
    model = copy.deepcopy(model)
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.LSTM):
            model.set_submodule(name, _OnnxLSTM(module))
    camera, map_ = model.config.world.camera, model.stage1.create_empty_map(1)
    image = np.zeros((camera.height, camera.width, 3), np.uint8)
    shapes = (2,), (), (2,), (), (3,), (3, 3), (), ()
    seen = model.to_tensors(Observation.from_single(image, *map(np.ones, shapes)))

    def detect(map_: FeatureMap[Tensor]) -> Tensors:
        return flatten_with_names(model.stage1.detect_objects(map_))

    def decide(map_: FeatureMap[Tensor], leg: Any, lag_s: Tensor, seen: Observation) -> Tensors:
        observation = ObservationBatch.from_observation(seen, model.device)
        return flatten_with_names(model.decide(map_, leg, lag_s, observation).to_output())

    def recognise(map_: FeatureMap[Tensor]) -> Tensors:
        return {"kinds": model.stage1.classify_cells(map_)}

    for logger_name in ("torch.onnx", "onnx_ir", "onnxscript"):
        logging.getLogger(logger_name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # they concern torch's internals
        _write_perceive_graph(get_graph_path(directory, "perceive"), model, seen)
        if model.config.two_domains:
            path = get_graph_path(directory, "perceive" + REAL_SUFFIX)
            _write_perceive_graph(path, model.for_real_images(), seen)
        _write_graph(get_graph_path(directory, "detect"), model, detect, map=map_)
        _write_graph(get_graph_path(directory, "recognise"), model, recognise, map=map_)
        leg, lag_s = model.create_blank_condition(1), torch.ones(1)
        path = get_graph_path(directory, "decide")
        _write_graph(path, model, decide, map=map_, leg=leg, lag_s=lag_s, seen=seen)
    if model.flies_plans:
        save_parser(directory, model.parser)
    card = ExportCard(config=model.config, **model.metadata.get_model_fields())
    write_lines(directory / CARD_FILE, [card.model_dump_json()])
