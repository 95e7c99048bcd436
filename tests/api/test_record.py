import json
import shutil
from pathlib import Path

import pytest

import drone_nav
from drone_nav.data.recordings import list_recordings, read_recording
from tests.disk_faults import fail_nth_write, read_files

RELEASE = Path(__file__).parents[1] / "fixtures/release-0.3.1"
CRATE = "Crate:\n  names: [crate]\n  parts: [[box, [0.2, 0.2, 0.2], [0, 0, 0.1], red]]\n"
EPISODE = {
    "id": "a",
    "instruction": "go to the crate",
    "arena": {"landmarks": [{"kind": "Crate", "x": 2.0, "y": 2.0}]},
    "start": {"x": 0.6, "y": 2.0, "yaw_deg": 0},
    "path": [[0.6, 2.0], [1.4, 2.0]],
}


@pytest.fixture
def record(cli):
    """Runs `record` on `rows`, with `old` replaced by `new` in them and in the catalogue."""

    def run_record(*options, rows=(EPISODE,), old="", new=""):
        Path("crate.yaml").write_text(CRATE.replace(old, new))
        Path("e.jsonl").write_text("\n".join(map(json.dumps, rows)).replace(old, new))
        return cli("--landmarks", "crate.yaml", "record", "e.jsonl", "--out", "out", *options)

    return run_record


@pytest.mark.parametrize(
    ("old", "new", "options"),
    [
        ('"Crate"', '"Banana"', []),
        ("red", "blue", []),
        ('"yaw_deg": 0', '"yaw_deg": 10', []),
        ("", "", ["--vehicle", "builtin:airsim"]),
        ("", "", ["--seed", 1]),
    ],
)
def test_changed_input_is_recorded_beside_the_earlier_recording(record, old, new, options):
    assert "Recorded 1 new" in record()[1]
    earlier_files = read_files(Path("out"))
    output = record(*options, old=old, new=new)[1]
    assert "Recorded 1 new" in output and "1 had a changed episode or options" in output
    assert read_files(Path("out")).items() > earlier_files.items()
    output = record(*options, old=old, new=new)[1]
    assert "Recorded 0 new" in output and "1 were recorded already" in output


def test_failed_flights_are_reported(record):
    rows = EPISODE, EPISODE | {"id": "short", "max_steps": 1}
    status, output, _ = record(rows=rows)
    assert status == 0 and "'short' was not recorded: out of steps" in output
    assert "Recorded 1 new" in output and "1 failed" in output
    status, output, errors = record(rows=rows)
    assert status == 1 and "1 flights failed" in errors and "Recorded" not in output


def test_rerun_records_what_a_full_disk_prevented(record):
    rows = EPISODE, EPISODE | {"id": "b"}
    with fail_nth_write(1):
        status, _, errors = record(rows=rows)
    assert status == 1 and ".flight.safetensors: cannot be written" in errors
    assert "Recorded 1 new" in record(rows=rows)[1] and len(read_files(Path("out"))) == 2


def test_recording_of_release_0_3_1_is_flown_again_only_if_its_episode_changed(tmp_path):
    out = shutil.copytree(RELEASE / "recording", tmp_path / "out")
    episode = read_recording(*list_recordings(out)).episode.model_copy(update={"max_steps": None})
    assert drone_nav.record([episode], out=out) == 0
    start = episode.start.model_copy(update={"yaw_deg": episode.start.yaw_deg + 5})
    assert drone_nav.record([episode.model_copy(update={"start": start})], out=out) == 1
