"""Floating-point settings for torch."""

import sys
from collections.abc import Generator
from contextlib import contextmanager

import torch


@contextmanager
def flush_denormals() -> Generator[None]:
    """On this thread, treat denormal numbers as 0. They would slow a flight by a quarter."""
    was_flushing = sys.float_info.min / 2 == 0
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_flushing)


def supports_bfloat16(device: torch.device) -> bool:
    """Return whether `device` has native bfloat16 instructions."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
