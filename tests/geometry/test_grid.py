from typing import NamedTuple

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from drone_nav.geometry.frames import angle_to_vector, rotate_xy
from drone_nav.geometry.grid import Grid
from drone_nav.geometry.pytree import flatten_with_names, tree_concat, tree_index, tree_to_numpy

GRID = Grid(4.7, 32)
coordinates = st.floats(1, 3.7)


@given(coordinates, coordinates)
def test_peak_of_a_gaussian_is_its_centre_despite_a_weaker_one(x, y):
    points, heights = torch.tensor([[x, y], [4.6, 0.1]]), torch.tensor([1, 0.3])
    heatmap = GRID.render_gaussians(points, 0.09, heights)
    assert GRID.locate_peak(heatmap, 0.25).tolist() == pytest.approx([x, y], abs=0.02)


@given(coordinates, coordinates, st.floats(-4, 4))
def test_cropping_and_transforming_cells_use_the_same_body_frame(x, y, yaw):
    position, facing = torch.tensor([[x, y]]), torch.tensor(angle_to_vector([yaw])).float()
    offsets = torch.tensor([[[0.6, -0.3]]])
    world = GRID.crop_maps(GRID.centre_planes[None], offsets, position, facing)
    body = GRID.crop_maps(GRID.transform_cells(position, facing), offsets, position, facing)
    expected = rotate_xy(np.array([0.6, -0.3]), yaw) + np.array([x, y])
    assert world.flatten().tolist() == pytest.approx(expected, abs=1e-4)
    assert body.flatten().tolist() == pytest.approx([0.6, -0.3], abs=1e-4)


class Pair(NamedTuple):
    left: object
    right: object


def test_concatenation_undoes_indexing_of_mixed_arrays_and_tensors():
    tree = Pair(np.arange(3), Pair(torch.arange(3) + 3, np.arange(3) + 6))
    joined = tree_concat([tree_index(tree, np.array([0])), tree_index(tree, slice(1, 3))])
    leaves = flatten_with_names(tree_to_numpy(joined), "tree")
    assert {name: leaf.tolist() for name, leaf in leaves.items()} == {
        "tree.left": [0, 1, 2],
        "tree.right.left": [3, 4, 5],
        "tree.right.right": [6, 7, 8],
    }
