"""`drone-nav fly`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

import drone_nav
from drone_nav.cli.options import ModelOption, PolicyOption, SeedOption, VehicleOption
from drone_nav.errors import DroneNavError, InputError


def fly(
    texts: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TEXT]...", description="An instruction in quotes, or several to fly in turn."
        ),
    ] = None,
    plan: Annotated[
        Path | None,
        typer.Option(metavar="FILE", description="Instead of TEXT, a plan from `plan --json`."),
    ] = None,
    scene: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", description="An arena and a start, as JSON.  [default: a built-in one]"
        ),
    ] = None,
    model: ModelOption = None,
    policy: PolicyOption = "learned",
    vehicle: VehicleOption = "builtin",
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", description="The output directory.  [default: a new runs/fly-N]"
        ),
    ] = None,
    seed: SeedOption = 0,
    flight_id: Annotated[
        str,
        typer.Option(
            "--id", metavar="ID", description="An episode's id gives its dynamics and lighting."
        ),
    ] = "flight",
) -> None:
    """Print an instruction's plan, fly it, and write the flight and an animation."""
    if bool(texts) == bool(plan):
        raise InputError("give either an instruction in quotes or --plan FILE")
    if texts and len(texts) > 1 and all(len(text.split()) == 1 for text in texts):
        raise InputError(f"put each instruction in quotes, as in {' '.join(texts)!r}")
    from drone_nav.api.fly import fly_several, get_animation_path
    from drone_nav.io.output_directory import reserve_run_directory

    instructions = [drone_nav.read_plan(plan)] if plan else texts or ()
    with nullcontext(out) if out else reserve_run_directory(Path("runs"), "fly") as directory:
        flights = fly_several(
            instructions,
            scene,
            policy=policy,
            model=model,
            vehicle=vehicle,
            out=directory,
            seed=seed,
            id=flight_id,
        )
    for index, flight in enumerate(flights):
        x, y = flight.positions[-1]
        height = "" if flight.heights is None else f", {flight.heights[-1]:.2f} m up,"
        ending = f"at ({x:.2f}, {y:.2f}){height} after {flight.duration_s:g} s"
        if flight.observations:
            ending += f". Watch it: {get_animation_path(directory, index)}"
        if not flight.stopped:
            cause = flight.fault or flight.reason
            raise DroneNavError(f"the drone did not arrive: {cause}. It ended {ending}")
        print(f"Stopped {ending}")
