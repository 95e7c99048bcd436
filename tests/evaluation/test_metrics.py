from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from drone_nav.evaluation.metrics import RESAMPLED_POINT_COUNT, score_flight
from drone_nav.evaluation.summary import estimate_mean
from drone_nav.geometry.frames import angle_to_vector, compute_xy_norm
from drone_nav.geometry.paths import resample_by_count
from drone_nav.task.flight import Flight

CIRCLE = 2 + 0.6 * angle_to_vector(np.linspace(0, 2 * np.pi, 40))


def score_positions(episode, path, positions, stopped=True):
    return score_flight(
        episode.model_copy(update={"path": path}), Flight("a", np.array(positions, float), stopped)
    )


@given(st.floats(0, 1), st.floats(0, 7))
def test_distances_of_a_shifted_path_equal_the_shift(episodes, shift, angle):
    result = score_positions(episodes[0], CIRCLE, CIRCLE + shift * angle_to_vector(angle))
    assert (result.emd, result.frechet, result.stop_distance) == pytest.approx(
        [shift] * 3, abs=1e-9
    )
    assert result.success == (result.stop_distance < 0.47)


def test_reversed_lap_succeeds_but_is_not_followed(episodes):
    result = score_positions(episodes[0], CIRCLE, CIRCLE[::-1])
    assert result.success and not result.followed and result.emd < 0.01 and result.ndtw < 0.4


def test_success_requires_a_stop_and_spl_penalises_detours(episodes):
    line = [(1, 1), (3, 1)]
    assert score_positions(episodes[0], line, line, stopped=False).spl == 0
    detour = score_positions(episodes[0], line, [(1, 1), (1, -0.5), (3, 1)])
    assert detour.spl == pytest.approx(0.5) and detour.left_arena
    assert score_positions(episodes[0], line[:1], line[:1]) == (True, True, False, 0, 0, 0, 1, 1)


@pytest.mark.parametrize(("end", "expected"), [((7, 1), False), ((1, 5), True), ((9, 1), True)])
def test_left_arena_uses_each_side_of_a_rectangle(episodes, end, expected):
    arena = episodes[0].arena.model_copy(update={"size_m": (8.0, 4.0)})
    episode = episodes[0].model_copy(update={"arena": arena})
    assert score_positions(episode, [(1, 1)], [(1, 1), end]).left_arena == expected


@pytest.mark.parametrize("seed", range(4))
def test_alignments_match_their_recursive_definitions(episodes, seed):
    path, positions = np.random.default_rng(seed).uniform(0, 4, (2, 5, 2))
    distances = compute_xy_norm(
        resample_by_count(path, RESAMPLED_POINT_COUNT)[:, None]
        - resample_by_count(positions, RESAMPLED_POINT_COUNT)
    )

    @cache
    def compute_cost(i, j, combine):
        if i < 0 or j < 0:
            return 0 if i == j else np.inf
        return combine(
            (
                distances[i, j],
                min(compute_cost(i - a, j - b, combine) for a, b in ((1, 0), (0, 1), (1, 1))),
            )
        )

    result = score_positions(episodes[0], path, positions)
    assert result.frechet == pytest.approx(
        compute_cost(RESAMPLED_POINT_COUNT - 1, RESAMPLED_POINT_COUNT - 1, max)
    )
    assert result.ndtw == pytest.approx(
        np.exp(
            -compute_cost(RESAMPLED_POINT_COUNT - 1, RESAMPLED_POINT_COUNT - 1, sum)
            / RESAMPLED_POINT_COUNT
            / 0.47
        )
    )


@given(st.integers(0, 30), st.integers(1, 30))
def test_rate_limits_solve_wilsons_score_equation(true_count, false_count):
    count = true_count + false_count
    rate, *limits = estimate_mean(np.arange(count) < true_count)
    assert 0 <= limits[0] <= rate == true_count / count <= limits[1] <= 1
    for limit in limits:
        expected = 1.959964**2 * limit * (1 - limit) / count
        assert (rate - limit) ** 2 == pytest.approx(expected, abs=1e-6)


def test_distances_have_students_interval():
    values = np.array([1.0, 1.2, 1.7, 0.9])
    assert estimate_mean(values)[1:] == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval())
    )
    assert estimate_mean(values[:1]) == (1, None, None)
