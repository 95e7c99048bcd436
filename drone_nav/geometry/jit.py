"""Compilation with numba."""

from collections.abc import Callable
from typing import Any, cast

from numba import njit


def compile_kernel[F: Callable[..., Any]](**options: Any) -> Callable[[F], F]:
    """Return `numba.njit(**options)`, caching on disk if any cache directory is writable."""

    def decorate(function: F) -> F:
        try:
            return cast("F", njit(cache=True, **options)(function))
        except RuntimeError:  # the installation and the home directory are both read-only
            return cast("F", njit(**options)(function))

    return decorate
