"""Child processes that leave Ctrl-C to their parent, and do not outlive it."""

import ctypes
import multiprocessing
import os
import platform
import signal
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from typing import Any

from threadpoolctl import threadpool_limits

STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


@contextmanager
def _mask_stop_signals(is_blocked: bool) -> Generator[None]:
    """Block or unblock `STOP_SIGNALS` in this thread. Windows has no signal mask."""
    if sys.platform == "win32":
        yield
        return
    how = signal.SIG_BLOCK if is_blocked else signal.SIG_UNBLOCK
    previous_mask = signal.pthread_sigmask(how, STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


@contextmanager
def handle_stop_signals(handler: Any) -> Iterator[None]:
    """Handle Ctrl-C, SIGTERM and a hang-up in this block, if this is the thread that may.

    A hang-up that is being ignored, as under nohup, stays ignored.
    """
    in_main = threading.current_thread() is threading.main_thread()
    numbers = [
        n
        for n in STOP_SIGNALS
        if in_main and (n.name != "SIGHUP" or signal.getsignal(n) != signal.SIG_IGN)
    ]
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        with _mask_stop_signals(is_blocked=False):
            yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)


def start_ignoring_signals(process: BaseProcess) -> None:
    """Start `process` with `STOP_SIGNALS` blocked until it calls `handle_stop_signals`.

    A signal sent to the caller meanwhile is delivered when this function returns.
    """
    with _mask_stop_signals(is_blocked=True):
        process.start()


def exit_with_parent() -> None:
    """In a child: ignore those signals, and end at once if the parent does."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def retain_freed_memory() -> None:
    """With glibc, reuse freed arrays' pages instead of unmapping them and faulting them in again.

    It saves about a tenth of an evaluation's time, and holds for the rest of the process.
    """
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max, arena_max = -1, -4, -8
        for option, value in ((trim_threshold, 2**30), (mmap_max, 0), (arena_max, 1)):
            ctypes.CDLL(None).mallopt(option, value)


@contextmanager
def limit_torch_threads() -> Generator[int]:
    """Run each torch and BLAS operation on one thread, and yield the number of usable cores.

    The operations are too small to gain from threads, and batches run in parallel instead. Flights
    then also do not depend on the number of cores.
    """
    with threadpool_limits(1, "blas"):
        if (torch := sys.modules.get("torch")) is None:  # an export runs without it
            yield os.process_cpu_count() or 1
            return
        thread_count = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield thread_count
        finally:
            torch.set_num_threads(thread_count)
