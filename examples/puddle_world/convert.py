"""Converts Puddle World (Janner, Narasimhan and Barzilay, TACL 2018) to episodes.

    python convert.py CORPUS OUT

CORPUS holds `examples.jsonl` and `maps.json`. OUT gets `train.jsonl` and `test.jsonl`.
"""

import json
import sys
from pathlib import Path
from random import Random
from typing import Any

CELL_M, PUDDLE_CODE = 0.47, 1
KINDS = [
    "-",
    "-",
    "Star",
    "Circle",
    "Triangle",
    "Heart",
    "Spade",
    "Diamond",
    "GridRock",
    "GridTree",
    "GridHouse",
    "Horse",
]
START = {"x": 2.35, "y": 0.1, "yaw_deg": 90}


def get_cell_centre(row: int, column: int) -> dict[str, float]:
    return {"x": round(CELL_M * (column + 0.5), 3), "y": round(CELL_M * (9.5 - row), 3)}


def create_episode(index: int, example: dict[str, Any], grid: list[list[int]]) -> dict[str, Any]:
    rng = Random(index)
    cells = [
        (code, get_cell_centre(r, c)) for r, row in enumerate(grid) for c, code in enumerate(row)
    ]
    landmarks = [
        {"kind": KINDS[code], "yaw_deg": rng.randrange(360), **position}
        for code, position in cells
        if code > PUDDLE_CODE
    ]
    lakes = [{"radius_m": 0.3, **position} for code, position in cells if code == PUDDLE_CODE]
    return {
        "id": index,
        "instruction": example["instruction"],
        "arena": {"landmarks": landmarks, "lakes": lakes},
        "start": START,
        "path": [[START["x"], START["y"]], [*get_cell_centre(*example["goal"]).values()]],
        "tags": [example["map"].partition("/")[0]],
        "max_steps": 80,
    }


def main(corpus_directory: Path, output_directory: Path) -> None:
    maps = json.loads((corpus_directory / "maps.json").read_bytes())
    examples = [*map(json.loads, (corpus_directory / "examples.jsonl").read_bytes().splitlines())]
    output_directory.mkdir(parents=True, exist_ok=True)
    for split in ("train", "test"):
        with (output_directory / f"{split}.jsonl").open("x", encoding="utf-8") as file:
            for index, example in enumerate(examples):
                if example["split"] == split:
                    print(
                        json.dumps(create_episode(index, example, maps[example["map"]])), file=file
                    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
