"""Synthetic data in LANI's format, for tests and timing. It shares no geometry with the importer.

`python -m drone_nav.data.lani.made_up DIR N` writes a workspace of N paragraphs.
"""

import json
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from drone_nav.data.lani.workspace import SPLITS
from drone_nav.io.output_directory import lock_output_directory

LAYOUT = {"landmarkName": ["Banana", "Gorilla"], "xPos": [100, 600], "zPos": [400, 500]}
TEXTS = ("Keep the banana on your left .", "it's left , to the fence .", "turn right and go on .")
MOVES = ("F" * 10, "L" * 6 + "F" * 5, "R" * 6 + "F" * 8)

type Json = dict[str, Any]


def create_record(
    record_id: int,
    moves: Sequence[str] = MOVES,
    texts: Sequence[str] = TEXTS,
    start: tuple[float, float, float] = (240, 240, 0),
    **changes: object,
) -> tuple[Json, Json]:
    """Return an annotation record and its follower's path. `start` is (x, z, compass degrees).

    `changes` replace the record's fields, and a value of None removes the field.
    """
    poses, cuts = [start], [start]
    for segment in moves:
        for move in segment:
            x, z, rot = poses[-1]
            step, angle = move == "F", math.radians(rot)
            rot += {"F": 0, "L": -15, "R": 15}[move]
            poses.append((x + step * math.sin(angle), z + step * math.cos(angle), rot % 360))
        cuts.append(poses[-1])
    record: Json = {"id": str(record_id), "valid": True, "instructions": texts, "moves": moves}
    for axis, name in enumerate(("x", "z", "rot")):
        values = [round(pose[axis]) for pose in cuts]
        record |= {f"start_{name}": values[:-1], f"end_{name}": values[1:]}
    curve = {
        f"{name}_array": [round(20 * (pose[axis] - 225), 6) for pose in poses]
        for axis, name in enumerate("xz")
    }
    return {key: value for key, value in (record | changes).items() if value is not None}, curve


def write_json(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1 if "annotation" in path.name else None))


def write_resources(
    root: Path,
    record_and_curve: tuple[Json, Json],
    layout: object = LAYOUT,
    curve_prefix: str | None = "anno_paths/anno",
) -> Json:
    """Write the record's `layout` and, unless `curve_prefix` is None, its path. Return it."""
    record, curve = record_and_curve
    write_json(root / f"configs/random_config_{record['id']}.json", layout)
    if curve_prefix:
        write_json(root / f"{curve_prefix}_curve_{record['id']}.json", curve)
    return record


def write_synthetic_workspace(directory: Path, count: int) -> None:
    """Write `count` paragraphs with LANI's 4.7 segments each, split 70/15/15, each with a lake."""
    with lock_output_directory(directory, ["configs"]):
        _write_paragraphs(directory, count)


def _write_paragraphs(directory: Path, count: int) -> None:
    rng = Random(0)
    splits: dict[str, list[Json]] = {split: [] for split in SPLITS}
    for record_id in range(count):
        phase, side = rng.uniform(0, 6), rng.choice("LR")
        layout = {
            "landmarkName": rng.choices(["Banana", "Rock", "Windmill", "RedFlowers"], k=10),
            "xPos": rng.sample(range(1000), 10),
            "zPos": rng.sample(range(1000), 10),
            "lakeCoords": [
                {"x": x, "y": int(40 + 20 * math.sin(phase + x / 15)) + y}
                for x in range(100)
                for y in range(18)
            ],
        }
        segment_count = 5 if record_id % 7 < 5 else 4
        moves = [("FFF" + side) * rng.randint(3, 6) for _ in range(segment_count)]
        texts = [" ".join(rng.choices(TEXTS, k=2)) for _ in moves]
        record_and_curve = create_record(
            record_id, moves, texts, (238 if side == "R" else 262, 250, 0)
        )
        curve_prefix = "anno_paths/anno" if record_id % 2 else None
        (split,) = rng.choices(SPLITS, (70, 15, 15))
        splits[split].append(
            write_resources(directory / "configs", record_and_curve, layout, curve_prefix)
        )
    for split, records in splits.items():
        write_json(directory / f"configs/{split}_annotations_7000.json", records)


if __name__ == "__main__":
    write_synthetic_workspace(Path(sys.argv[1]), int(sys.argv[2]))
