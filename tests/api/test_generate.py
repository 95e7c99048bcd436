from pathlib import Path

import drone_nav
from drone_nav.io.output_directory import lock_output_directory
from tests.disk_faults import fail_nth_write

COMMAND = "generate", "--train", 2, "--dev", 0, "--test", 5, "--out", "out"


def test_generate_finishes_after_a_full_disk_and_overwrites_nothing(cli):
    with lock_output_directory(Path("out")):
        assert "another run" in cli(*COMMAND)[2]
    with fail_nth_write(2):
        assert "No space left" in cli(*COMMAND)[2]
    assert Path("out/train.jsonl").exists() and cli(*COMMAND)[0] == 0
    assert drone_nav.read_episodes("out/test.jsonl") == drone_nav.generate("test", 5)
    assert "already exists" in cli(*COMMAND)[2]
