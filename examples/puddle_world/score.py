"""Prints Puddle World's own metrics for a results directory from `drone-nav evaluate`.

    python score.py RESULTS

Every flight counts where it ended, even if it was refused or given up.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

CELL_M = 0.47


def read_json_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def main(results_directory: Path) -> None:
    scores_by_tag = defaultdict(list)
    for task, flight in zip(
        read_json_lines(results_directory / "tasks.jsonl"),
        read_json_lines(results_directory / "flights.jsonl"),
        strict=True,
    ):
        axes = list(zip(flight["positions"][-1], task["path"][-1], strict=True))
        cell_distance = sum(abs(end // CELL_M - goal // CELL_M) for end, goal in axes)
        exact_distance = sum(abs(end - goal) for end, goal in axes) / CELL_M
        scores_by_tag[task["tags"][0]].append(
            (cell_distance, exact_distance, cell_distance == 0, flight["stopped"])
        )
    print("        episodes  Manhattan  unrounded  exact cell  stopped")
    for tag, scores in sorted(scores_by_tag.items()):
        print(
            f"{tag:8}{len(scores):8}",
            *(f"{fmean(column):10.3f}" for column in zip(*scores, strict=True)),
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
