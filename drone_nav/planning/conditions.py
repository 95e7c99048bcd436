"""What a network is conditioned on, and what it returns, as arrays or tensors.

Positions are in metres in the map's frame, whose origin is the map's south-west corner. This
module does not import torch.
"""

from typing import NamedTuple

from drone_nav.task.episode import FREE_MOVES, MOVES

LANDMARK_MOVES = tuple(move for move in MOVES if move not in FREE_MOVES)
FENCE_MOVES = tuple(move for move in MOVES if move.startswith("fence"))


class LegCondition[T](NamedTuple):
    """One route leg for each of B rows, for the default network."""

    move: T
    """(B, len(MOVES)): one-hot."""
    turn: T
    """(B, len(TURNS)): one-hot."""
    kinds: T
    """(B, 2, kinds): how well each kind fits the first and the second landmark, in [0, 1].

    The second row is zero if there is no second landmark. Otherwise the leg keeps clear of it if
    `move` is `avoid`, and needs it on the map for any other move.
    """
    focus: T
    """(B, 2, 2): the position of each landmark, where one of several has been selected."""
    has_focus: T
    """(B, 2) bool: whether the grounding is masked to the neighbourhood of `focus`."""
    anchor: T
    """(B, 2): the goal of a move with no landmark; otherwise an offset from the grounded point."""
    origin: T
    """(B, 2): where the leg begins."""
    origin_facing: T
    """(B, 2): the heading at `origin`, as a unit vector."""
    through: T
    """(B,) bool: whether the next leg follows without a halt."""
    gist: T
    """(B, reader_width): a stored reader's clause embedding; zero for any other parser."""


class SentenceCondition[T](NamedTuple):
    """One whole instruction for each of B rows, for the PVN2 network."""

    words: T
    """(B, L): word indices, padded at the end with 0."""
    origin: T
    """(B, 2): where the flight begins."""
    origin_facing: T
    """(B, 2): the heading at `origin`, as a unit vector."""
    through: T
    """(B,) bool: false, since the route is one leg."""


type Condition[T] = LegCondition[T] | SentenceCondition[T]


class LegOutput[T](NamedTuple):
    """One decision for each of B rows."""

    command: T
    """(B, 2): forward speed in m/s and yaw rate in rad/s, within the limits."""
    stop: T
    """(B,) bool: whether the leg has ended. It is false while `searching`."""
    searching: T
    """(B,) bool: whether the goal is mostly unseen, or a landmark is not on the map."""
    goal: T
    """(B, 2): the mode of the goal distribution, or the drone's position if that is unseen."""
    end_facing: T
    """(B, 2): the heading at `goal` as a unit vector, or the drone's if the goal is unseen."""
    visitation: T
    """(B, 2, N, N): the probabilities of the path and of the goal."""
    unseen: T
    """(B, 2): the rest of their mass."""
    relevance: T
    """(B, c, N, N): the grounding map."""
