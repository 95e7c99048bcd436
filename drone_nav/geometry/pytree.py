"""Row operations on pytrees whose leaves are numpy arrays or torch tensors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import optree


def tree_map[T](function: Any, tree: T, *other_trees: Any) -> T:
    """`optree.tree_map`, typed so that the result has the type of `tree`."""
    return optree.tree_map(function, tree, *other_trees)  # type: ignore[arg-type, return-value]


def tree_index[T](tree: T, index: Any) -> T:
    """Return `leaf[index]` for every leaf."""
    return tree_map(lambda leaf: leaf[index], tree)


def _concatenate(*leaves: Any) -> Any:
    if isinstance(leaves[0], np.ndarray):
        return np.concatenate(leaves)
    import torch

    return torch.cat(leaves)


def tree_concat[T](trees: Sequence[T]) -> T:
    """Concatenate corresponding leaves along axis 0."""
    return tree_map(_concatenate, *trees)


def tree_to_numpy(tree: Any) -> Any:
    """Convert tensor leaves to arrays, which share memory with CPU tensors."""
    return tree_map(
        lambda leaf: leaf if isinstance(leaf, np.ndarray) else leaf.numpy(force=True), tree
    )


def flatten_with_names(tree: Any, prefix: str = "") -> dict[str, Any]:
    """Return the leaves of nested named tuples by dotted path, such as `map.features`."""
    accessors, leaves, _ = optree.tree_flatten_with_accessor(tree)
    names = (accessor.codify(prefix).removeprefix(".") for accessor in accessors)
    return dict(zip(names, leaves, strict=True))
