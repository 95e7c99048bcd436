import runpy

import numpy as np
from numba.core import caching


def test_kernels_compile_when_no_cache_directory_is_writable(monkeypatch):
    def deny_access(_):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", deny_access)
    from drone_nav.evaluation import metrics
    from drone_nav.sim.builtin import raster

    runpy.run_path(raster.__file__)
    kernel = runpy.run_path(metrics.__file__)["_compute_frechet_and_dtw"]
    assert kernel(np.ones((2, 2))) == (1, 2)
