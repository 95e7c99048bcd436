import sys

import numpy as np
import pytest
import torch

from drone_nav.errors import InputError
from drone_nav.geometry.pytree import tree_concat, tree_index
from drone_nav.io.array_files import read_arrays, write_arrays
from drone_nav.perception.projection import ObservationBatch
from drone_nav.planning.conditions import SentenceCondition
from drone_nav.policies.metadata import ModelCard
from drone_nav.policies.model_files import MODEL_FILE, load_model, save_model
from tests.policies.inputs import create_leg, record_observations

LAG_S = np.ones(1)


@pytest.fixture(scope="module")
def observations(scene):
    """One frame for each step of a flight towards two bananas and a gorilla."""
    landmarks = ("Banana", 2.6, 1.6), ("Banana", 2.6, 3.1), ("Gorilla", 3.4, 2.35)
    return record_observations([scene(*landmarks)], 3, command=(0.3, 0))


@pytest.fixture(params=["default", "paper"])
def network(request, create_network):
    return create_network(request.param)


def decide(model, observations, **options):
    """Return the `Decision` for "go to the banana" after integrating all `observations`."""
    batches = [ObservationBatch.from_observation(item, model.device) for item in observations]
    map_ = model.stage1.create_empty_map(1)
    for batch in batches:
        map_ = model.stage1.update_map(map_, batch)
    condition = model.to_tensors(create_leg(model, observations[0], "to", ["Banana"]))
    if model.config.language.grounding == "sentence":
        words = model.tokenize(["go to the banana"])
        condition = SentenceCondition(words, *condition[6:9])
    return model.decide(map_, condition, torch.ones(1), batches[-1], **options)


def count_parameters(module):
    return sum(parameter.numel() for parameter in module.parameters())


def test_paper_preset_has_the_published_sizes(create_network):
    model = create_network("paper")
    assert count_parameters(model.stage1.resnet) == 111_872
    assert model.stage1.resnet(torch.zeros(1, 72, 128, 3)).shape == (1, 32, 18, 32)
    assert count_parameters(model.stage1.lingunet) == pytest.approx(1.49e6, rel=0.01)
    assert count_parameters(model.controller.actor) == pytest.approx(36e3, rel=0.02)


def test_cells_and_unseen_mass_sum_to_one(network, observations):
    cells, unseen, _ = decide(network, observations[:1]).visitation
    torch.testing.assert_close(cells.sum((2, 3)) + unseen, torch.ones(1, 2))


def test_gradients_reach_the_first_convolution_and_the_text_from_the_action(network, observations):
    decide(network, observations[:2]).action_distribution.mean.sum().backward()
    weights = dict(network.stage1.named_parameters())
    text_weight = weights.get("reader.embedding.weight", weights.get("prompt.program.weight"))
    for weight in (weights["resnet.layers.0.weight"], text_weight):
        assert weight.grad.isfinite().all() and weight.grad.abs().sum() > 0


def test_saved_model_makes_the_same_decision(network, observations, tmp_path):
    save_model(tmp_path, network, {})
    loaded = load_model(tmp_path)
    assert type(loaded) is type(network) and loaded.own_parser is None
    actions = (decide(model, observations[:1]).action for model in (network, loaded))
    torch.testing.assert_close(*actions, atol=0.02, rtol=0)  # matrices are stored as float16


def test_weight_of_the_wrong_shape_is_named(small_pvn2, tmp_path):
    save_model(tmp_path, small_pvn2, {})
    arrays, card = read_arrays(tmp_path / MODEL_FILE, ModelCard)
    write_arrays(tmp_path / MODEL_FILE, arrays | {"stage1.classifier.bias": np.zeros(9)}, card)
    with pytest.raises(InputError, match=r"stage1.classifier.bias: is \(9,\).*\(3,\)"):
        load_model(tmp_path)


def test_sentence_vector_does_not_depend_on_padding(small_pvn2):
    texts = ["go to the banana", "go to the banana and then go to the zebra"]
    alone, padded = (small_pvn2.stage1.reader(small_pvn2.tokenize(t)) for t in (texts[:1], texts))
    torch.testing.assert_close(alone[0], padded[0])
    assert not torch.allclose(padded[0], padded[1])


def test_selected_action_passes_through_the_limits_and_the_stop_gate(network, observations):
    """An untrained default network has no evidence for the banana, and PVN2 has no stop gate."""

    def select_action(control_input, distribution):
        return torch.tensor([[2.0, -0.5]]), torch.tensor([True])

    decision = decide(network, observations[:1], select_action=select_action)
    may_stop = network.config.language.grounding == "sentence"
    assert decision.command[0].tolist() == pytest.approx([0.7, -0.5])
    assert decision.stop.item() == may_stop
    stop_probability = network.controller(decision.control_input).stop_logit.sigmoid()
    assert (stop_probability > 1e-6).item() == may_stop


@pytest.fixture(scope="module")
def backend(shipped):
    return shipped.create_backend()


@pytest.fixture(scope="module")
def map_(backend, observations):
    map_ = backend.create_map(1)
    for observation in observations:
        map_ = backend.update_map(map_, observation)
    return map_


@pytest.mark.shipped_model
class TestShippedBackend:
    def test_detections_locate_and_classify_the_landmarks(self, shipped, backend, map_):
        detections = tree_index(backend.detect_objects(map_), 0)
        assert (detections.presence > 0.3).sum() == 3
        order = detections.positions[:3, 1].argsort()
        kinds = [shipped.kinds[index] for index in detections.classes[order].argmax(1)]
        assert kinds == ["Banana", "Gorilla", "Banana"]
        expected = np.array([[2.6, 1.6], [3.4, 2.35], [2.6, 3.1]])
        assert detections.positions[order] == pytest.approx(expected, abs=0.15)

    @pytest.mark.parametrize("banana", [(2.6, 1.6), (2.6, 3.1)])
    def test_focus_selects_one_of_several(self, shipped, backend, map_, observations, banana):
        focus = {"focus": [banana, (0, 0)], "has_focus": [True, False]}
        leg = create_leg(shipped, observations[0], "over", ["Banana"], **focus)
        output = backend.decide(map_, leg, LAG_S, observations[-1])
        assert output.goal[0] == pytest.approx(banana, abs=0.2) and not output.searching

    @pytest.mark.parametrize(
        ("move", "kinds", "anchor", "goal"),
        [("place", [], (1.5, 3.8), (1.5, 3.8)), ("over", ["Gorilla"], (0, 1), (3.4, 3.35))],
    )
    def test_anchor_is_a_point_or_an_offset(
        self, shipped, backend, map_, observations, move, kinds, anchor, goal
    ):
        leg = create_leg(shipped, observations[0], move, kinds, anchor=anchor)
        output = backend.decide(map_, leg, LAG_S, observations[-1])
        assert output.goal[0] == pytest.approx(goal, abs=0.2)

    @pytest.mark.parametrize(
        ("move", "kinds", "is_searching"),
        [
            ("to", ["Windmill"], True),
            ("between", ["Gorilla", "Windmill"], True),
            ("avoid", ["Gorilla", "Windmill"], False),
        ],
    )
    def test_leg_searches_until_its_required_landmarks_are_mapped(
        self, shipped, backend, map_, observations, move, kinds, is_searching
    ):
        leg = create_leg(shipped, observations[0], move, kinds)
        output = backend.decide(map_, leg, LAG_S, observations[-1])
        assert output.searching[0] == is_searching and not output.stop[0]

    def test_row_does_not_depend_on_its_batch(self, shipped, backend, map_, observations):
        legs = [create_leg(shipped, observations[0], "to", [kind]) for kind in shipped.kinds[:40]]
        seen, rows = observations[-1], np.zeros(40, int)
        maps = backend.update_map(tree_index(map_, rows), seen.select_rows(rows))
        batch = backend.decide(maps, tree_concat(legs), LAG_S[rows], seen.select_rows(rows))
        for row in (2, 23, 39):
            alone = backend.decide(backend.update_map(map_, seen), legs[row], LAG_S, seen)
            assert alone.command[0] == pytest.approx(batch.command[row], abs=1e-3)
        assert sys.float_info.min / 2 > 0, "denormals are still flushed"

    @pytest.mark.parametrize(("east", "north"), [(0, 0), (3, -2), (-5, 4), (40, 0), (0, -40)])
    def test_perceive_shifts_and_updates_only_the_given_rows(
        self, backend, map_, observations, east, north
    ):
        rows = np.zeros(2, int)
        maps, seen = tree_index(map_, rows), observations[-1].select_rows(rows)
        shift, update = np.array([[east, north], [0, 0]]), np.array([False, True])
        result, _ = backend.perceive(maps, seen, shift, update)
        torch.testing.assert_close(maps, tree_index(map_, rows))
        torch.testing.assert_close(
            tree_index(result, [1]), backend.update_map(map_, observations[-1])
        )
        for field, original in zip(result, map_, strict=True):
            padded = np.pad(original[0], ((0, 0), (40, 40), (40, 40)))
            assert np.array_equal(field[0], padded[:, 40 + north :, 40 + east :][:, :32, :32])
