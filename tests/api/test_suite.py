import json
from pathlib import Path

import pytest

from drone_nav.api import suite
from drone_nav.data.generalization_sets import NEGATIVE_SETS, ROUTE_SETS


@pytest.mark.slow
@pytest.mark.shipped_model
def test_an_interrupted_suite_resumes_and_reports_every_set(cli, monkeypatch):
    def fail_search(*_):
        raise KeyboardInterrupt

    command = "suite", "--count", 2, "--goals", 2, "--out", "out"
    with monkeypatch.context() as patch:
        patch.setattr(suite, "run_search", fail_search)
        assert cli(*command)[0] != 0
    assert "unfinished run" in cli(*command, "--seed", 1)[2]
    monkeypatch.setattr(suite, "evaluate", None)
    assert cli(*command)[0] == 0
    sets = json.loads(Path("out/suite.json").read_text())["sets"]
    assert sum(sets[name]["success"]["mean"] for name in ROUTE_SETS) >= 0.7 * len(ROUTE_SETS)
    assert all(sets[name]["stopped"]["mean"] == 0 for name in NEGATIVE_SETS)
    assert (
        sets["absent-landmark"]["gave_up"]["mean"]
        == sets["search-map-kept"]["success"]["mean"]
        == 1
    )
    counts = json.loads(Path("out/suite.json").read_text())["plans"]["all"]
    assert sets["plans-all"]["right"]["mean"] == counts["right"] / sum(counts.values())
    assert "already exists" in cli(*command)[2]
