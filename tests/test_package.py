import configparser
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from drone_nav.io.array_files import read_arrays
from drone_nav.policies.model_files import MODEL_FILE, SHIPPED_MODEL_DIRECTORY, ModelCard

ROOT = Path(__file__).parents[1]
MAPPED_PACKAGES = ("sim", "real", "configs")


def iterate_source_files():
    """Yield the name in the wheel and the path of each source or data file."""
    for top in ("drone_nav", *MAPPED_PACKAGES):
        for directory, _, names in os.walk(ROOT / top):
            for path in (Path(directory, name) for name in names if "__pycache__" not in directory):
                yield (
                    ("drone_nav/" if top in MAPPED_PACKAGES else "")
                    + path.relative_to(ROOT).as_posix(),
                    path,
                )


def test_setup_cfg_lists_every_package():
    (setup := configparser.ConfigParser()).read(ROOT / "setup.cfg")
    packages = {
        ".".join(name.split("/")[:-1])
        for name, path in iterate_source_files()
        if path.name == "__init__.py"
    }
    assert set(setup["options"]["packages"].split()) == packages


@pytest.mark.slow
@pytest.mark.shipped_model
def test_wheel_built_without_symlinks_flies_outside_the_checkout(tmp_path):
    checkout, sources = tmp_path / "checkout", dict(iterate_source_files())
    for path in (
        *sources.values(),
        *(ROOT / name for name in ("setup.cfg", "pyproject.toml", "README.md")),
    ):
        (copy := checkout / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    for name in MAPPED_PACKAGES:
        (checkout / "drone_nav" / name).write_text(f"../{name}")  # as git on Windows leaves them
    build = f"from setuptools.build_meta import build_wheel; build_wheel({str(tmp_path)!r})"
    subprocess.run([sys.executable, "-c", build], cwd=checkout, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if "dist-info" not in name} == sources.keys()
        wheel.extractall(tmp_path / "site")
    script = "import drone_nav as d; print(d.__file__, d.fly('go to the banana', out='o').stopped)"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert output.strip() == f"{tmp_path / 'site/drone_nav/__init__.py'} True"


@pytest.mark.shipped_model
def test_shipped_weights_are_under_40_mb_and_record_their_training():
    training = read_arrays(SHIPPED_MODEL_DIRECTORY / MODEL_FILE, ModelCard)[1].training
    assert sum(path.stat().st_size for path in (ROOT / "drone_nav").rglob("*.safetensors")) < 40e6
    assert training["command"].startswith("drone-nav train") and training["progress"] == 1
    assert "seed" in training["config"]


def test_help_does_not_import_torch():
    command = [sys.executable, "-X", "importtime", "-m", "drone_nav", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "evaluate" in result.stdout and "torch" not in result.stderr
