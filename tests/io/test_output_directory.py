from contextlib import suppress

import pytest

from drone_nav import InputError
from drone_nav.io.output_directory import lock_output_directory, reserve_run_directory
from tests.disk_faults import read_files


def write_first_of_two_files(directory, content_hash):
    with suppress(KeyboardInterrupt), lock_output_directory(directory, ["a", "b"], content_hash):
        (directory / "a").write_text("first")
        raise KeyboardInterrupt


def assert_refused(directory, names, content_hash, message):
    with (
        pytest.raises(InputError, match=message) as error,
        lock_output_directory(directory, names, content_hash),
    ):
        pass
    assert str(directory) in str(error.value)


def test_lock_excludes_a_second_writer_until_it_is_released(tmp_path):
    with lock_output_directory(tmp_path):
        for _ in range(2):  # a refused writer must not remove the lock
            assert_refused(tmp_path, [], None, "another run")
    with lock_output_directory(tmp_path):
        pass
    assert not read_files(tmp_path)


def test_only_the_same_hash_continues_an_unfinished_run_and_only_once(tmp_path):
    write_first_of_two_files(tmp_path, "same")
    assert_refused(tmp_path, ["a", "b"], "other", "unfinished run with other inputs")
    assert_refused(tmp_path, ["c"], None, "unfinished run with other inputs")
    with lock_output_directory(tmp_path, ["a", "b"], "same"):
        (tmp_path / "b").write_text("second")
    assert read_files(tmp_path) == {"a": b"first", "b": b"second"}
    assert_refused(tmp_path, ["a", "b"], "same", "already exists")


def test_run_without_a_hash_is_never_replaced(tmp_path):
    write_first_of_two_files(tmp_path, None)
    assert_refused(tmp_path, ["a", "b"], None, "already exists")


def test_run_killed_before_its_first_write_cannot_replace_a_later_run(tmp_path):
    with lock_output_directory(tmp_path, ["a"], "killed"):
        marker = (tmp_path / ".unfinished").read_bytes()
    (tmp_path / ".unfinished").write_bytes(marker)
    with lock_output_directory(tmp_path, ["a"]):
        (tmp_path / "a").write_text("later")
    assert_refused(tmp_path, ["a"], "killed", "already exists")


def test_failure_before_any_write_leaves_no_directory(tmp_path):
    with pytest.raises(ZeroDivisionError), lock_output_directory(tmp_path / "out", ["a"], "hash"):
        raise ZeroDivisionError
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["file", "file/below"])
def test_file_in_place_of_the_directory_is_refused_and_kept(tmp_path, name):
    (tmp_path / "file").write_text("mine")
    assert_refused(tmp_path / name, [], None, "cannot be used as an output directory")
    assert read_files(tmp_path) == {"file": b"mine"}


def test_concurrent_runs_reserve_different_directories(tmp_path):
    with (
        reserve_run_directory(tmp_path, "fly") as first,
        reserve_run_directory(tmp_path, "fly") as second,
    ):
        (second / "result").touch()
    assert (first.name, second.name) == ("fly-1", "fly-2")
    assert list(tmp_path.iterdir()) == [second]
