"""`drone-nav`. Each command imports its dependencies when it runs, so that `--help` is fast."""

import io
import logging
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import drone_nav
from drone_nav.cli import airsim, import_lani, study
from drone_nav.cli.adapt import adapt
from drone_nav.cli.benchmark import benchmark
from drone_nav.cli.calibrate import calibrate
from drone_nav.cli.compare import compare
from drone_nav.cli.evaluate import evaluate
from drone_nav.cli.export import export
from drone_nav.cli.fly import fly
from drone_nav.cli.generate import generate
from drone_nav.cli.landmarks import landmarks
from drone_nav.cli.plan import plan
from drone_nav.cli.preflight import preflight
from drone_nav.cli.record import record
from drone_nav.cli.rehearse import rehearse
from drone_nav.cli.replay import replay
from drone_nav.cli.serve import serve
from drone_nav.cli.suite import suite
from drone_nav.cli.table import table
from drone_nav.cli.train import train
from drone_nav.errors import DroneNavError, InputError
from drone_nav.processes import handle_stop_signals

COMMANDS = (
    fly,
    plan,
    evaluate,
    replay,
    compare,
    serve,
    generate,
    train,
    adapt,
    record,
    export,
    landmarks,
    suite,
    table,
    benchmark,
    preflight,
    calibrate,
    rehearse,
)

app = typer.Typer(
    description="Make a quadcopter follow plain-English instructions.",
    context_settings={"help_option_names": ["-h", "--help"]},
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in COMMANDS:
    app.command()(command)
app.add_typer(airsim.app, name="airsim")
app.add_typer(study.app, name="study")
app.add_typer(import_lani.app, name="import")


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"drone-nav {drone_nav.__version__}")
        raise typer.Exit


@app.callback()
def apply_global_options(
    landmarks: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", description="A catalogue of custom landmarks. Repeatable."),
    ] = None,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, description="Print the version."
        ),
    ] = False,
) -> None:
    for path in landmarks or ():
        drone_nav.add_landmarks(path)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Exit with 0 on success, 2 on invalid input and 1 on any other failure."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("drone_nav")
    logger.handlers = [logging.StreamHandler(sys.stdout)]
    logger.setLevel(logging.INFO)
    try:
        # SIGTERM and SIGHUP unwind the stack like Ctrl-C, so that vehicles land and close.
        with handle_stop_signals(signal.default_int_handler):
            app(arguments, prog_name="drone-nav")
    except (DroneNavError, OSError) as error:
        print(f"drone-nav: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
