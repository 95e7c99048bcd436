import pytest

from drone_nav import DroneNavError
from drone_nav.io.atomic import write_atomically, write_lines
from tests.disk_faults import fail_nth_write, read_files


def test_interrupted_write_keeps_the_old_file(tmp_path):
    (path := tmp_path / "result").write_text("old")
    with pytest.raises(KeyboardInterrupt), write_atomically(path) as temporary_path:
        temporary_path.write_text("half")
        raise KeyboardInterrupt
    assert read_files(tmp_path) == {"result": b"old"}


def test_full_disk_error_names_the_file(tmp_path):
    with fail_nth_write(0), pytest.raises(DroneNavError) as error:
        write_lines(tmp_path / "result", ["line"])
    assert str(error.value) == f"{tmp_path / 'result'}: cannot be written: No space left on device"
    assert not read_files(tmp_path)
