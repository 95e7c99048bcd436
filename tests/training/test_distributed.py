import os
import socket
import subprocess
import sys

import psutil
import pytest
import torch

import drone_nav
from drone_nav.api.vehicles import resolve_simulators
from drone_nav.task.episode_files import write_episodes
from tests.training.helpers import SMALL, read_latest_scalar, read_step_counts
from tests.waiting import gone, wait_for


@pytest.fixture
def start_ranks():
    """Return a function that starts two ranks, as torchrun would, with their store on loopback."""
    processes, stores = [], []

    def start(*arguments):
        listener = socket.create_server(("127.0.0.1", 0))
        port = listener.getsockname()[1]
        stores.append(
            torch.distributed.TCPStore(
                "127.0.0.1", port, is_master=True, master_listen_fd=listener.detach()
            )
        )
        shared = {"TORCHELASTIC_RUN_ID": "test", "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}
        shared |= {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port)}
        processes.extend(
            psutil.Popen(
                [sys.executable, "-m", "drone_nav", *map(str, arguments)],
                env=os.environ | shared | {"RANK": rank, "LOCAL_RANK": rank},
                stderr=subprocess.PIPE,
                text=True,
            )
            for rank in "01"
        )
        return processes[-2:]

    yield start
    for process in processes:
        if not gone(process):
            process.kill()


@pytest.mark.slow
def test_a_run_survives_a_killed_rank_and_its_pairs_hold_equal_weights(start_ranks, tmp_path):
    first, second = start_ranks("train", *SMALL, "checkpoint_s=0.01", "steps=30", "--out", tmp_path)
    wait_for(lambda: first.poll() is not None or read_step_counts(tmp_path)[0])
    orphans = second.children(recursive=True)
    second.kill()
    errors = first.communicate(timeout=120)[1]
    assert first.returncode == 1 and "another rank" in errors and "Traceback" not in errors
    wait_for(lambda: all(map(gone, orphans)))

    drone_nav.train(None, ["pairs=2", "checkpoint_s=30"], out=tmp_path)
    for name in ("stage1", "controller"):
        assert read_latest_scalar(tmp_path, f"{name}.team/size") == 2
        assert read_latest_scalar(tmp_path, f"{name}.team/disagreement") == 0


def test_each_airsim_goes_to_one_rank():
    vehicles = resolve_simulators("airsim://127.0.0.1:1,127.0.0.1:2,127.0.0.1:3")
    shards = [list(vehicles.select_shard(rank, 2).instances) for rank in (0, 1)]
    assert sorted(shards[0] + shards[1]) == sorted(vehicles.instances) and all(shards)


@pytest.mark.slow
def test_two_ranks_evaluate_as_one_does(start_ranks, episodes, tmp_path):
    write_episodes(path := tmp_path / "episodes.jsonl", episodes[:7])
    for rank in start_ranks("evaluate", path, "--policy", "average", "--out", tmp_path / "two"):
        assert rank.wait(120) == 0, rank.stderr.read()
    drone_nav.evaluate(path, policy="average", out=tmp_path / "one")
    for name in ("flights.jsonl", "summary.json"):
        assert (tmp_path / "two" / name).read_text() == (tmp_path / "one" / name).read_text()
