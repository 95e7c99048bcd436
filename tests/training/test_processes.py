"""The trainers' processes, signals and external vehicles."""

import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
import torch

import drone_nav
from drone_nav.data.recordings import list_recordings, read_recording
from drone_nav.processes import handle_stop_signals, start_ignoring_signals
from drone_nav.training.config import load_config
from drone_nav.training.processes import get_worker_count
from tests.training.helpers import SMALL, posix_only, read_latest_scalar, read_step_counts
from tests.waiting import gone, wait_for

SCRIPT = Path(__file__).parents[2] / "train_sureal.py"


class SignalOnPickling:
    """Sends this process SIGTERM in the middle of `Process.start`."""

    def __reduce__(self):
        signal.raise_signal(signal.SIGTERM)
        return int, (signal.SIGTERM,)


@posix_only
def test_sigterm_during_a_process_start_reaches_the_parent_and_spares_the_child():
    context, received = multiprocessing.get_context("spawn"), []
    child = context.Process(target=signal.raise_signal, args=(SignalOnPickling(),))
    with handle_stop_signals(lambda number, _: received.append(number)):
        start_ignoring_signals(child)
    child.join()
    assert received == [signal.SIGTERM] and child.exitcode == 0


def train_while(scenario, *arguments, **options):
    """Train while `scenario` runs in a thread, and return the error with which the run ends."""

    def run_scenario():
        try:
            scenario()
        except BaseException:
            os.kill(os.getpid(), signal.SIGTERM)
            raise

    with handle_stop_signals(lambda *_: None), ThreadPoolExecutor() as pool:
        future = pool.submit(run_scenario)
        with pytest.raises(drone_nav.DroneNavError) as error:
            drone_nav.train(*arguments, **options)
        future.result()
    return str(error.value)


@pytest.mark.slow
@posix_only
def test_the_trainers_exchange_data_and_every_ending_leaves_a_resumable_run(tmp_path):
    command = [sys.executable, SCRIPT, *SMALL, "checkpoint_s=1", "--out", tmp_path]
    run = psutil.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    try:
        tags = "stage1.exchange/flights", "controller.exchange/weights"
        wait_for(lambda: run.poll() or all(read_latest_scalar(tmp_path, tag) for tag in tags))
        children = run.children(recursive=True)
        os.killpg(run.pid, signal.SIGINT)
        errors = run.communicate(timeout=120)[1]
    finally:
        if run.poll() is None:
            run.kill()
    wait_for(lambda: all(map(gone, children)))
    assert run.returncode == 1 and "stopped at" in errors and "Traceback" not in errors
    assert b"prediction, target" in next((tmp_path / "logs").iterdir()).read_bytes()
    step_count = read_step_counts(tmp_path)[0]

    def kill_trainer():
        wait_for(lambda: read_step_counts(tmp_path)[0] > step_count)
        next(p for p in multiprocessing.active_children() if p.name == "supervised").kill()

    assert "supervised trainer failed: its process died" in train_while(kill_trainer, out=tmp_path)
    assert not multiprocessing.active_children() and drone_nav.load_model(tmp_path / "model")


@pytest.mark.slow
@posix_only
def test_training_on_two_airsims_survives_one_being_killed_and_restarted(
    tmp_path, serve, web_server, caplog
):
    steady, (killed, url) = (
        serve(faults=["empty-image"]),
        web_server("airsim", "serve", "--port", 0),
    )
    port = int(url.rpartition(":")[2])

    def count_flights():
        return len(list_recordings(tmp_path / "flights"))

    def kill_and_restart():
        wait_for(count_flights)
        killed.kill()
        wait_for(lambda: "trying again" in caplog.text)
        flight_count = count_flights()
        wait_for(lambda: count_flights() > flight_count + 1)
        web_server("airsim", "serve", "--port", port)
        wait_for(lambda: f"{port} is flying again" in caplog.text)
        os.kill(os.getpid(), signal.SIGTERM)

    overrides = [*SMALL, "in_turns=true", "steps_per_iteration=1"]
    vehicle = f"{steady.url},127.0.0.1:{port}"
    error = train_while(kill_and_restart, None, overrides, out=tmp_path, vehicle=vehicle)
    assert "stopped at" in error and not steady.simulation.scene.actors
    for episode, observations in map(read_recording, list_recordings(tmp_path / "flights")):
        assert observations.position[0] == pytest.approx(episode.start.xy, abs=0.03)
        assert observations.image.any(axis=(1, 2, 3)).all()
    assert read_latest_scalar(tmp_path, "stage1.archive/flights")
    assert read_latest_scalar(tmp_path, "controller.outside/faults") == 1
    assert load_config(tmp_path / "config.yaml").start_from == "shipped"


@pytest.mark.parametrize(("cores", "gigabytes", "expected"), [(1, 8, 1), (16, 64, 8), (16, 8, 3)])
def test_there_is_a_pair_for_every_two_cores_that_memory_allows(
    cores, gigabytes, expected, monkeypatch
):
    memory = psutil.virtual_memory()._replace(available=gigabytes * 2**30)
    monkeypatch.setattr(torch, "get_num_threads", lambda: cores)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    assert get_worker_count(load_config("default", ["device=cpu"]), 1) == expected
