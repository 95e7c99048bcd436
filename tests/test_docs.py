"""The manual's examples run unmodified."""

import re
from pathlib import Path

import pytest

from drone_nav.api.vehicles import load_airsim_config
from drone_nav.apps.study.config import StudyConfig, read_config
from drone_nav.training.config import load_config

DOCS = Path(__file__).parents[1] / "docs"


def read_examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)


def test_python_examples_run(capsys):
    for code in read_examples("api.md", "python") + read_examples("simulator.md", "python"):
        exec(code, {})
    assert capsys.readouterr().out.startswith("True")


@pytest.mark.parametrize(
    ("page", "is_expected"),
    [
        ("training.md", lambda path: load_config(path).control.reward.exploration == 0),
        ("own-data.md", lambda path: load_config(path).model.world.size_m == 6),
        ("airsim.md", lambda path: load_airsim_config(str(path)).assets["Banana"].scale == 0.4),
        (
            "study.md",
            lambda path: read_config(path, StudyConfig()).statements == StudyConfig().statements,
        ),
    ],
)
def test_yaml_examples_load(tmp_path, page, is_expected):
    (path := tmp_path / "example.yaml").write_text(*read_examples(page, "yaml"))
    assert is_expected(path)


def test_documented_commands_use_distinct_output_directories():
    """Results are never overwritten, so the guides could not otherwise be followed in turn."""
    commands_by_directory = {}
    for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        for command, directory in re.findall(
            r"^(drone-nav .*?)--out ([a-z]\S*)", page.read_text(encoding="utf-8"), re.M
        ):
            assert commands_by_directory.setdefault(directory, command) == command, page.name
    assert len(commands_by_directory) > 20


def test_links_between_pages_resolve():
    for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), (page.name, link)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
                anchors = {
                    re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
                }
                assert anchor in anchors, (page.name, link)
