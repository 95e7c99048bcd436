from pathlib import Path

import pytest
import yaml

from drone_nav.errors import InputError
from drone_nav.real.config import read_cage
from tests.real.helpers import create_config

SETTINGS = create_config().model_dump(mode="json")
GUIDE = Path(__file__).parents[2] / "docs/cage.md"


@pytest.mark.parametrize(
    ("section", "change", "expected"),
    [
        ("net", {"x": [5, 0]}, r"\[minimum, maximum\]"),
        ("net", {"ceiling_m": 250}, "ceiling_m = 250"),
        ("net", {"x": [-100, 570]}, r"net.x\[0\] = -100"),
        ("link", {"url": "/dev/ttyUSB0"}, "serial:DEVICE:BAUD"),
        ("airframe", {"radius": 0.2}, "did you mean 'radius_m'"),
        ("airframe", {"below_m": 8}, "below_m = 8"),
        ("camera", {"position": [5, 0, 0]}, r"position\[0\] = 5"),
        ("pose", {"origin": [-2350, -2350, 0]}, r"origin\[0\] = -2350"),
        ("battery", {"land_percent": 0.25}, "did you mean 25"),
        ("battery", {"take_off_percent": 0.4}, "did you mean 40"),
        ("battery", {"land_percent": 50}, "below take_off_percent = 40"),
        ("battery", {"land_percent": 0}, "never cause a landing"),
        ("battery", {"land_volts": 10_500}, "land_volts = 10500"),
        (None, {"landing_spots": [{"x": -0.9, "y": 1}]}, r"landing_spots\[0\]"),
    ],
)
def test_invalid_cage_file_error_names_line_and_cause(tmp_path, section, change, expected):
    settings = SETTINGS | ({section: SETTINGS[section] | change} if section else change)
    (path := tmp_path / "cage.yaml").write_text(yaml.safe_dump(settings))
    with pytest.raises(InputError, match=rf"cage\.yaml, line \d+.*{expected}"):
        read_cage(path)


def test_voltage_threshold_may_replace_charge_thresholds(tmp_path):
    battery = {"take_off_percent": 0, "land_percent": 0, "land_volts": 10.5}
    (path := tmp_path / "cage.yaml").write_text(yaml.safe_dump(SETTINGS | {"battery": battery}))
    assert read_cage(path).battery.land_volts == 10.5


def test_misspelt_vehicle_type_is_bad_input(cli):
    Path("cage.yaml").write_text(yaml.safe_dump(SETTINGS | {"type": "mavlnk"}))
    status, _, errors = cli("fly", "go to the banana", "--vehicle", "cage.yaml")
    assert status == 2 and "cage.yaml, line" in errors and "'mavlink'" in errors


def test_documented_cage_file_is_valid(tmp_path):
    example = GUIDE.read_text(encoding="utf-8").split("```yaml\n")[1].split("```")[0]
    (tmp_path / "cage.yaml").write_text(example)
    (tmp_path / "camera.yaml").write_text(yaml.safe_dump(SETTINGS["camera"]["calibration"]))
    config = read_cage(tmp_path / "cage.yaml")
    assert config.camera.calibration == create_config().camera.calibration
