import pytest
from typer.main import get_command

import drone_nav
from drone_nav.cli.main import app


def list_command_paths(command, path=()):
    yield path
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from list_command_paths(subcommand, (*path, name))


def test_every_command_has_short_help(cli):
    paths = list(list_command_paths(get_command(app)))
    assert {("plan",), ("study", "report")} < set(paths)
    for path in paths:
        status, output, _ = cli(*path, "-h")
        assert status == 0 and output.startswith(" ".join(["Usage: drone-nav", *path]))


def test_version_option_prints_the_package_version(cli):
    assert cli("--version") == (0, f"drone-nav {drone_nav.__version__}\n", "")


def test_dir_lists_the_public_names_and_each_one_loads():
    assert {"fly", "plan", "Plan", "evaluate", "__version__"} < set(dir(drone_nav))
    assert [getattr(drone_nav, name).__name__ for name in drone_nav.__all__] == drone_nav.__all__
    with pytest.raises(AttributeError, match="unknown_name"):
        _ = drone_nav.unknown_name


@pytest.mark.parametrize("arguments", [[], ["land", "--plan", "plan.json"]])
def test_fly_needs_exactly_one_of_text_and_plan(cli, arguments):
    status, _, errors = cli("fly", *arguments)
    assert status == 2 and "either" in errors
