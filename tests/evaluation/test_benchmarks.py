import json
from pathlib import Path

from drone_nav.evaluation.benchmarks.timing import Measurement


def test_benchmark_reports_ratios_to_baselines_of_the_same_run(cli):
    status, output, _ = cli("benchmark", "rendering", "--size", 10, "--out", ".")
    rows = json.loads(Path("benchmark.json").read_text())["rows"]
    assert status == 0 and len(rows) == 2 and "MuJoCo" in output
    assert all(row["ratio"] == row["value"] / row["baseline"]["value"] for row in rows)
    assert cli("benchmark", "rendering", "--out", ".")[0] == cli("benchmark", "nonsense")[0] == 2


def test_shorter_duration_has_a_higher_ratio():
    assert Measurement("fast", 1, "s", Measurement("slow", 4, "s")).ratio == 4
