"""Runs the trained reader that models of formats 1 to 3 contain, in numpy. Nothing trains it.

Two bidirectional LSTMs encode the words. The reader then splits them into clauses, and classifies
each as one of `MOVES`. `StoredReader` converts those clauses to a `Plan`.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.special import erf, expit, softmax
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from drone_nav.assets.catalogue import Catalogue
from drone_nav.geometry.frames import Array
from drone_nav.io.array_files import Arrays, VersionedHeader, write_arrays
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.task import plan
from drone_nav.task.episode import FREE_MOVES, MOVES, TURNS
from drone_nav.task.words import split_separators, split_words

UNKNOWN_WORD, MAX_PIECES, TRAIT_COUNT = 1, 5, 6
MIN_CORRECTED_LENGTH, ECHO_WINDOW = 3, 14
PIECE_SCALE = 32
BOUNDARY_LEAK, UNKNOWN_NAME_THRESHOLD, ATTENTION_THRESHOLD = 0.85, 0.05, 0.08
MIN_LENGTH_M = 0.2
"""A regressed distance or offset below this means that none was stated."""
ARGUMENT_SIZES = {"stride": 2, "shift": 2, "prefer": 4, "beside": 2, "linked": 1, "choosy": 1}
FLAGS = ("idle", "earlier", "again")
COMPASS: tuple[plan.Compass, ...] = (
    "east", "northeast", "north", "northwest", "west", "southwest", "south", "southeast",
)  # fmt: skip
FENCES = {"red": "east", "yellow": "north", "blue": "west", "white": "south"}
RELATIONS = {"side": "beside", "lap": "circle", "avoid": "to"}


class ReaderHeader(VersionedHeader):
    words: list[str]
    pieces: str
    """The pretrained sub-word pieces, separated by spaces."""
    kinds: list[str]
    has_gist: bool = False
    """Whether the model's LingUNet was trained to use the clause embedding."""


class Tokeniser:
    """Looks up words and their WordPiece pieces, and corrects one-letter typing errors."""

    def __init__(self, header: ReaderHeader) -> None:
        self._indices = {word: index for index, word in enumerate(header.words, UNKNOWN_WORD + 1)}
        pieces = {piece: index for index, piece in enumerate(["[UNK]", *header.pieces.split()])}
        self._splitter = Tokenizer(WordPiece(pieces, unk_token="[UNK]")).compile()
        self._get_entry = lru_cache(maxsize=50_000)(self._compute_entry)

    @staticmethod
    def _list_deletions(word: str) -> set[str]:
        return {word, *(word[:index] + word[index + 1 :] for index in range(len(word)))}

    @cached_property
    def _words_by_deletion(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for word in self._indices:
            for deletion in self._list_deletions(word):
                index[deletion].append(word)
        return index

    def _compute_entry(self, word: str) -> tuple[float, ...]:
        """Return the index, pieces and traits (number, magnitude, corrected) of `word`."""
        is_number, readings = word[-1].isdecimal(), [word]
        is_known = word in self._indices or len(self._splitter.encode(word).ids) <= 1 or is_number
        if not is_known and len(word) >= MIN_CORRECTED_LENGTH:
            near = {
                w for d in self._list_deletions(word) for w in self._words_by_deletion.get(d, ())
            }
            near = {w for w in near if w[0] == word[0] and len(w) >= MIN_CORRECTED_LENGTH}
            readings = sorted({w for w in near if len(w) > len(word)} or near) or readings
        pieces = [piece for w in readings for piece in self._splitter.encode(w).ids]
        index = self._indices.get(readings[0], UNKNOWN_WORD) if len(readings) == 1 else UNKNOWN_WORD
        magnitude = math.log(min(max(float(word), 0.1), 1000)) / 2 if is_number else 0
        return (
            index,
            *(pieces + [0] * MAX_PIECES)[:MAX_PIECES],
            is_number,
            magnitude,
            readings != [word],
        )

    def tokenise(self, text: str) -> Arrays:
        """Return `words` (1, L), `pieces` (1, L, 5), `traits` (1, L, 6) and `echoes` (1, L)."""
        entries = [self._get_entry(word) for word in split_words(text)]
        keys, rows = [entry[: 1 + MAX_PIECES] for entry in entries], []
        for index, separator in enumerate(split_separators(text)):
            marks = (bool({*separator} & {*group}) for group in (",:", ".;!?\n", "-'\u2019"))
            is_echo = keys[index] in keys[max(index - ECHO_WINDOW, 0) : index]
            rows.append((*entries[index], *marks, is_echo))
        table = np.array([rows], np.float32)
        indices = table.astype(np.int64)
        return {
            "words": indices[..., 0],
            "pieces": indices[..., 1 : 1 + MAX_PIECES],
            "traits": table[..., 1 + MAX_PIECES : -1],
            "echoes": indices[..., -1],
        }


class ClauseNetwork(Protocol):
    """Arrays have a batch axis of 1, and the names that a format 1 ONNX export gives them."""

    def encode_words(self, tokens: Arrays) -> Arrays: ...

    def read_clause(self, encoded: Array, span: Array) -> Arrays: ...


def get_weight_shapes(
    header: ReaderHeader, width: int, piece_width: int
) -> dict[str, tuple[int, ...]]:
    """Return the shape of each of a reader's arrays, by name."""
    double = 2 * width
    shapes: dict[str, tuple[int, ...]] = {
        "pieces": (len(header.pieces.split()) + 1, piece_width),
        "embedding.weight": (len(header.words) + UNKNOWN_WORD + 1, width),
        "echo.weight": (2, width),
    }
    layers = {
        "meaning": (width, piece_width + TRAIT_COUNT), "own_meaning": (double, width),
        "norm": (double,), "begins": (1, double), "scores": (5, double),
        "role.0": (width, 3 * double), "role.1": (width,), "strange": (1, double),
        "names.0": (double, double), "names.2": (len(header.kinds), double), "twice": (1, width),
        "program": (len(MOVES) + len(TURNS), width), "angle": (2, double),
        "asks.0": (double, 3 * double),
        "asks.2": (sum(ARGUMENT_SIZES.values()) + len(FLAGS), double),
    }  # fmt: skip
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    for lstm in ("0.ahead", "0.back", "1.ahead", "1.back"):
        for part, columns in (("ih", width if lstm[0] == "0" else double), ("hh", width)):
            shapes[f"layers.{lstm}.weight_{part}_l0"] = (4 * width, columns)
            shapes[f"layers.{lstm}.bias_{part}_l0"] = (4 * width,)
    return shapes


class NumpyClauseNetwork:
    def __init__(self, weights: Arrays) -> None:
        self._weights = {
            name: array if name == "pieces" else array.astype(np.float32)
            for name, array in weights.items()
        }

    def _apply_linear(self, name: str, inputs: Array, suffix: str = "") -> Array:
        weight, bias = (self._weights[f"{name}.{part}{suffix}"] for part in ("weight", "bias"))
        return np.asarray(inputs @ weight.T + bias)

    def _apply_layer_norm(self, name: str, inputs: Array) -> Array:
        centred = inputs - inputs.mean(-1, keepdims=True)
        normalised = centred / np.sqrt(inputs.var(-1, keepdims=True) + 1e-5)
        return np.asarray(
            normalised * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        )

    def _apply_bilstm(self, name: str, inputs: Array) -> Array:
        directions = []
        for lstm, stride in ((f"{name}.ahead", 1), (f"{name}.back", -1)):
            all_gates = self._apply_linear(lstm, inputs[::stride], "_ih_l0")
            hidden = cell = np.zeros(all_gates.shape[1] // 4, np.float32)
            outputs = []
            for input_gates in all_gates:
                gates = (input_gates + self._apply_linear(lstm, hidden, "_hh_l0")).reshape(4, -1)
                input_gate, forget_gate, _, output_gate = expit(gates)
                cell = forget_gate * cell + input_gate * np.tanh(gates[2])
                outputs.append(hidden := output_gate * np.tanh(cell))
            directions.append(np.array(outputs[::stride]))
        return np.hstack(directions)

    def encode_words(self, tokens: Arrays) -> Arrays:
        weights, pieces = self._weights, tokens["pieces"][0]
        piece_counts = (pieces > 0).sum(1, keepdims=True).clip(min=1)
        pretrained = weights["pieces"][pieces].sum(1) / (PIECE_SCALE * np.sqrt(piece_counts))
        features = np.hstack([pretrained, 4 * tokens["traits"][0]], dtype=np.float32)
        embedded = weights["embedding.weight"][tokens["words"][0]]
        embedded = embedded + self._apply_linear("meaning", features)
        first = self._apply_bilstm(
            "layers.0", embedded + weights["echo.weight"][tokens["echoes"][0]]
        )
        encoded = self._apply_layer_norm("norm", first + self._apply_bilstm("layers.1", first))
        encoded = encoded + self._apply_linear("own_meaning", embedded)
        return {"encoded": encoded[None], "begins": expit(self._apply_linear("begins", encoded)).T}

    def read_clause(self, encoded: Array, span: Array) -> Arrays:
        linear, words = self._apply_linear, encoded[0]
        attention = softmax(np.where(span, linear("scores", words).T, -1e4), axis=1)
        pooled = attention @ words
        summary, names = pooled[2:].ravel(), linear("names.0", pooled[:2]).clip(min=0)
        vector = self._apply_layer_norm("role.1", linear("role.0", summary))
        hidden = linear("asks.0", summary)
        outputs = linear("asks.2", hidden * (1 + erf(hidden / math.sqrt(2))) / 2)
        *arguments, flags = np.split(outputs, np.cumsum([*ARGUMENT_SIZES.values()]))
        program = dict(zip(ARGUMENT_SIZES, arguments, strict=True))
        angle_scores, angles = linear("angle", words).T
        program["stride"][1] += softmax(np.where(span[0], angle_scores, -1e4)) @ angles
        move, turn = np.split(linear("program", vector), [len(MOVES)])
        program |= {"move": move == move.max(), "turn": turn == turn.max()}
        program |= {name: program[name] > 0 for name in ("linked", "choosy")}
        fits = expit(linear("names.2", names))
        clause = {f"cues.program.{name}": value for name, value in program.items()} | {
            "cues.vector": vector,
            "cues.kinds": fits / fits.max(1, keepdims=True).clip(min=0.1),
            "strange": expit(linear("strange", names))[:, 0],
            "attention": attention[:2],
            "twice": linear("twice", vector)[0] > 0,
            **dict(zip(FLAGS, flags > 0, strict=True)),
        }
        return {name: np.asarray(value)[None] for name, value in clause.items()}


class Clause(NamedTuple):
    text: str
    outputs: Arrays
    """Those of `ClauseNetwork.read_clause`, without the batch axis."""
    names: list[range]
    """The word indices of the name of each landmark that its move needs."""

    def get_argument(self, name: str) -> Array:
        return self.outputs[f"cues.program.{name}"]


def read_clauses(network: ClauseNetwork, tokeniser: Tokeniser, instruction: str) -> list[Clause]:
    """Return the clauses of `instruction` that ask for a leg, in flight order."""
    encoded = network.encode_words(tokeniser.tokenise(instruction))
    # A leaky sum finds a boundary whose probability is spread over a few words.
    numbers, total = [0], 0.0
    for probability in encoded["begins"][0, 1:].tolist():
        total = BOUNDARY_LEAK * total + probability
        numbers.append(numbers[-1] + (total > 0.5))
        total -= total > 0.5
    words = np.strings.add(split_separators(instruction), split_words(instruction))
    clauses: list[Clause] = []
    for span in np.arange(numbers[-1] + 1)[:, None] == numbers:
        batch = network.read_clause(encoded["encoded"], span[None])
        clause = Clause(
            "".join(words[span]).lstrip(" ,.;:"), {k: v[0] for k, v in batch.items()}, []
        )
        move = MOVES[clause.get_argument("move").argmax()]
        is_relative = clause.get_argument("linked")[0] and clause.get_argument("choosy")[0]
        name_count = (
            0 if move in FREE_MOVES else 2 if move in ("between", "avoid") or is_relative else 1
        )
        for weights in clause.outputs["attention"][:name_count]:
            indices = np.flatnonzero(weights >= min(weights.max(), ATTENTION_THRESHOLD))
            first = last = int(weights.argmax())
            while first - 1 in indices:
                first -= 1
            while last + 1 in indices:
                last += 1
            clause.names.append(range(first, last + 1))
        if not clause.outputs["idle"]:
            clauses.insert(len(clauses) - bool(clauses and clause.outputs["earlier"]), clause)
    return clauses


def find_refusal(instruction: str, clauses: Sequence[Clause]) -> plan.Refusal | None:
    """Return why `instruction`, read as `clauses`, is not flown, if there is a reason."""
    if not clauses:
        return plan.Refusal(instruction, "it does not say where to fly")
    for clause in clauses:
        for slot, name in enumerate(clause.names):
            is_pronoun = slot == 0 and clause.outputs["again"]
            if clause.outputs["strange"][slot] > UNKNOWN_NAME_THRESHOLD and not is_pronoun:
                words = " ".join(split_words(instruction)[name.start : name.stop])
                return plan.Refusal(words, "the model has never learned this object")
    return None


def _to_compass(vector: Array) -> plan.Compass:
    return COMPASS[round(math.atan2(vector[1], vector[0]) / (math.pi / 4)) % len(COMPASS)]


def _convert_forward_move(clause: Clause, turn: str) -> list[dict[str, Any]]:
    length_m, right_angles = np.exp(clause.get_argument("stride").clip(max=3)).tolist()
    angle_deg = {"none": 0, "left": 90 * right_angles, "right": -90 * right_angles, "around": 180}
    steps: list[dict[str, Any]] = []
    if turn != "none":
        steps.append({"type": "turn", "angle_deg": round(angle_deg[turn])})
    if length_m > MIN_LENGTH_M:
        steps.append({"type": "move", "distance_m": round(length_m, 2)})
    east, north = clause.get_argument("shift").tolist()
    if math.hypot(east, north) > MIN_LENGTH_M:
        heading_deg = round(math.degrees(math.atan2(north, east)))
        steps.append({"type": "turn", "angle_deg": heading_deg, "frame": "world"})
        steps.append({"type": "move", "distance_m": round(math.hypot(east, north), 2)})
    return steps or [{"type": "wait", "duration_s": 0}]


def convert_clause(clause: Clause, names: list[str], has_antecedent: bool) -> list[dict[str, Any]]:
    """Return the plan steps, as JSON data, of a `clause` whose landmarks have these `names`."""
    move, _, variant = MOVES[clause.get_argument("move").argmax()].partition("-")
    turn = TURNS[clause.get_argument("turn").argmax()]
    shift, prefer, beside = map(clause.get_argument, ("shift", "prefer", "beside"))
    match move:
        case "forward":
            return _convert_forward_move(clause, turn)
        case "fence":
            return [{"type": "fence", "fence": FENCES[variant]}]
        case "home":
            return [{"type": "point", "point": "start"}]
        case "place":
            return [
                {
                    "type": "point",
                    "point": _to_compass(shift) if math.hypot(*shift) > 1 else "centre",
                }
            ]
    target: dict[str, Any] = {"description": names[0]}
    is_ambiguous, is_linked = clause.get_argument("choosy")[0], clause.get_argument("linked")[0]
    hint = {"none": None, "around": "behind"}.get(turn, turn)
    step: dict[str, Any] = {
        "type": "route",
        "relation": RELATIONS.get(move, move),
        "side": variant or "left",
        "hint": hint,
    }
    if clause.outputs["again"] and has_antecedent:
        target = {"reference": "other" if is_ambiguous else "same"}
    elif is_ambiguous and not is_linked:
        left, far = prefer[2:]
        orders = [
            _to_compass(prefer),
            "left" if left > 0 else "right",
            "farthest" if far > 0 else "nearest",
        ]
        target["order"] = orders[np.argmax([math.hypot(*prefer[:2]), abs(left), abs(far)])]
    elif is_ambiguous and move not in ("between", "avoid"):
        order = _to_compass(beside) if math.hypot(*beside) > 0.5 else "nearest"
        target |= {"order": order, "relative_to": {"description": names[1]}}
    if move == "between" and names[1] != names[0]:
        step |= {"second_target": {"description": names[1]}}
    elif move == "avoid":
        step |= {"keep_clear": [{"target": {"description": names[1]}}]}
    elif move == "over" and math.hypot(*shift) > MIN_LENGTH_M:
        step |= {"offset_m": [round(value, 2) for value in shift.tolist()]}
    return [step | {"target": target}]


class StoredReader:
    """Has the interface of `drone_nav.language.parser.Parser`, and `encode_gists`."""

    def __init__(self, header: ReaderHeader, weights: Arrays) -> None:
        self.header, self.weights = header, weights
        self._tokeniser, self._network = Tokeniser(header), NumpyClauseNetwork(weights)
        self._read_alone: Callable[[str], Arrays] = lru_cache(maxsize=4096)(self._read_one_clause)

    def __reduce__(self) -> tuple[type[StoredReader], tuple[ReaderHeader, Arrays]]:
        return StoredReader, (self.header, self.weights)

    def save(self, path: Path) -> None:
        write_arrays(path, self.weights, self.header)

    def compute_hash(self) -> str:
        return compute_content_hash(self.header, self.weights)

    def read_clauses(self, instruction: str) -> list[Clause]:
        return read_clauses(self._network, self._tokeniser, instruction)

    def _read_one_clause(self, text: str) -> Arrays:
        encoded = self._network.encode_words(self._tokeniser.tokenise(text))["encoded"]
        return self._network.read_clause(encoded, np.ones(encoded.shape[:2], bool))

    def _compute_fits(self, description: str) -> Array:
        return np.asarray(self._read_alone(f"go to the {description}")["cues.kinds"][0, 0])

    def _describe_landmark(self, words: list[str], name: range, fits: Array) -> str:
        """Return the shortest words around `name` that, read alone, give about the same `fits`.

        Attention may rest on "flowers" alone although the LSTM has read "red flowers".
        """
        errors: dict[str, float] = {}
        for before, after in ((0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2), (3, 0), (2, 1)):
            text = " ".join(words[max(name.start - before, 0) : name.stop + after])[:200]
            errors[text] = np.abs(self._compute_fits(text) - fits).max() + 0.05 * (before + after)
            if errors[text] < 0.3:
                break
        return min(errors, key=errors.__getitem__)

    def _parse_instruction(self, instruction: str) -> plan.Plan | plan.Refusal:
        words = split_words(instruction)
        clauses = self.read_clauses(instruction) if words else []
        if refusal := find_refusal(instruction, clauses):
            return refusal
        steps: list[dict[str, Any]] = []
        for clause in clauses:
            pairs = zip(clause.names, clause.outputs["cues.kinds"], strict=False)
            names = [self._describe_landmark(words, name, fits) for name, fits in pairs]
            converted = convert_clause(clause, names, any("target" in step for step in steps))
            steps += [step | {"text": clause.text} for step in converted]
        if len(steps) > plan.MAX_PLAN_STEPS:
            return plan.Refusal(instruction, f"it has over {plan.MAX_PLAN_STEPS} steps")
        return plan.Plan.model_validate({"steps": steps})

    def parse(
        self, instructions: Sequence[str], catalogue: Catalogue
    ) -> list[plan.Plan | plan.Refusal]:
        """Parse each instruction. `catalogue` is unused: the reader knows only its own kinds."""
        return [self._parse_instruction(instruction) for instruction in instructions]

    def match_names(
        self, descriptions: Sequence[str], catalogue: Catalogue
    ) -> list[dict[str, float]]:
        """Return the kinds that each description fits, with fits in (0, 1]. "" fits them all."""
        kinds = self.header.kinds
        rows = (self._compute_fits(text) if text else np.ones(len(kinds)) for text in descriptions)
        return [{kinds[i]: float(row[i]) for i in np.flatnonzero(row > 0.01)} for row in rows]

    def encode_gists(self, texts: Sequence[str]) -> Array:
        """Return `LegCondition.gist` (n, width) for the `texts` of plan steps."""
        readable = (text if split_words(text) else "go" for text in texts)
        return np.concatenate([self._read_alone(text)["cues.vector"] for text in readable])
