import os
import subprocess
import sys
from importlib.util import find_spec

import pytest


@pytest.mark.skipif(not find_spec("triton"), reason="torch has no Triton on this platform")
def test_triton_can_be_imported_after_software_rendering():
    script = (
        "from drone_nav.sim.mujoco.render_thread import guard_mujoco_import\n"
        "with guard_mujoco_import(): import mujoco\n"
        "import triton"
    )
    environment = os.environ | {"MUJOCO_GL": "osmesa"}
    assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == 0
