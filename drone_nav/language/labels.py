"""The labels that the tagger gives to each word. Class order is part of the parser file format."""

import numpy as np
from numpy.typing import NDArray

SQUARE_M = 0.47
OFFSET_RESOLUTION_M = SQUARE_M / 2
COMPASS_DEG = {
    "east": 0, "northeast": 45, "north": 90, "northwest": 135,
    "west": 180, "southwest": -135, "south": -90, "southeast": -45,
}  # fmt: skip
BODY_DEG = {
    "forward": 0, "forward_left": 45, "left": 90, "back_left": 135,
    "back": 180, "back_right": -135, "right": -90, "forward_right": -45,
}  # fmt: skip

INERT_ROLES = ("filler", "discarded", "distractor")
"""Politeness and connectives; hesitations and corrected words; objects that are to be ignored."""
OBJECT_ROLES = ("target", "second", "avoided", "excluded", "anchor")
QUANTITY_ROLES = (
    "distance", "standoff", "diameter", "clearance", "height", "offset", "angle", "heading",
    "duration", "speed", "count", "rank",
)  # fmt: skip
UNSUPPORTED = {
    "manipulation": ("it cannot touch, carry or change objects", "it can fly to or over them"),
    "camera": ("it cannot take pictures or video on request", "it can face an object"),
    "acrobatics": ("it cannot do acrobatics", "it can turn on the spot or circle an object"),
    "following": ("it cannot follow or locate a person", "it can fly to a landmark or the start"),
    "condition": ("it cannot act on a condition or a signal", "it can wait a stated time"),
    "question": ("it cannot answer questions or report", "it can find an object and fly to it"),
    "cancellation": ("the instruction is cancelled", ""),
    "relation": (
        "it cannot fly under, into, through or onto an object, or leave the arena",
        "it can fly to, over, past or round an object, or land in front of it",
    ),
    "path": ("it cannot fly that path", "it can fly straight lines, and circles round an object"),
    "selector": (
        "it cannot select an object that way",
        "say 'the nearest', 'the second from the left' or 'the one next to the rock'",
    ),
    "choice": ("it cannot choose between alternatives", "give one"),
    "endless": ("that has no definite end", "give a distance, a duration or a count"),
    "device": ("it controls only its own flight", ""),
    "chatter": ("that is not a flight instruction", "say where to fly, as in 'go to the rock'"),
}
"""The cause and the suggestion of the refusal, for each role that marks an unsupported request."""

ROUTE_KINDS = ("to", "over", "beside", "past", "behind", "circle", "between")
_OFFSETS = tuple(str(index) for index in (0, *range(1, 11), *range(-10, 0)))

HEADS: dict[str, tuple[str, ...]] = {
    "role": (
        *INERT_ROLES, "action", "attribute", "slow", *OBJECT_ROLES, *QUANTITY_ROLES, *UNSUPPORTED,
    ),
    "boundary": ("inside", "first"),
    "kind": (
        *ROUTE_KINDS, "toward", "shuttle", "fence", "start", "centre", "corner", "move", "retreat",
        "turn", "spin", "face", "face_away", "climb", "take_off", "land", "wait", "repeat",
        "repeat_last", "repeat_total", "look", "through",
    ),
    "side": ("left", "right"),
    "direction": ("none", *BODY_DEG, "up", "down", *COMPASS_DEG),
    "timing": ("in_order", "late", "early"),
    "offset_east": _OFFSETS,
    "offset_north": _OFFSETS,
    "selector": ("none", "nearest", "farthest", "middle", "left", "right", *COMPASS_DEG),
    "reference": ("named", "same", "other", "every"),
    "scope": ("step", "onward", "all"),
}  # fmt: skip
"""The classes of each classification head. The first is the default.

`boundary` marks the first word of a clause. A run of `late` clauses is flown after the run of
`early` ones that follows it. `offset_east` and `offset_north` count `OFFSET_RESOLUTION_M`, for
wording that implies an offset without a quantity; only a corpus teaches them.
"""
CLAUSE_HEADS = ("kind", "side", "direction", "timing", "offset_east", "offset_north")
SPAN_HEADS = {
    **dict.fromkeys(OBJECT_ROLES, ("selector", "reference")),
    **dict.fromkeys(("slow", "speed", "height"), ("scope",)),
    "avoided": ("selector", "reference", "scope"),
    "offset": ("selector",),
}
"""The heads that describe a span of each role."""
CLASS_INDICES = {
    head: {name: index for index, name in enumerate(classes)} for head, classes in HEADS.items()
}
_STOPS = np.cumsum([len(classes) for classes in HEADS.values()]).tolist()
HEAD_SLICES = {
    head: slice(stop - len(classes), stop)
    for (head, classes), stop in zip(HEADS.items(), _STOPS, strict=True)
}
CLASS_COUNT: int = _STOPS[-1]

type Probabilities = NDArray[np.float32]
"""(words, CLASS_COUNT). In each row, each of `HEAD_SLICES` sums to 1."""
