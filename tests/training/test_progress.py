import pytest

from drone_nav.training import progress
from drone_nav.training.config import load_config
from drone_nav.training.run_directory import StepResult


@pytest.mark.parametrize(("setting", "expected"), [("minutes=28", "26:59"), ("steps=11", "10:10")])
def test_a_slow_first_step_gives_a_sane_time_left(setting, expected, monkeypatch, capsys):
    monkeypatch.setattr(progress, "LOG_PERIOD_S", 0)
    first = StepResult("stage1", progress=1.5e-6, elapsed_s=61, step_count=1, metrics={})
    assert list(progress.track_progress([first], load_config("default", [setting]))) == [first]
    assert f" {expected} left, step 1" in capsys.readouterr().err
