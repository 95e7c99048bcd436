"""`drone-nav rehearse`."""

from typing import Annotated

import typer

import drone_nav
from drone_nav.cli.options import (
    EpisodesArgument,
    ModelOption,
    OutputOption,
    SeedOption,
    print_scores,
)
from drone_nav.errors import DroneNavError


def rehearse(
    episodes: EpisodesArgument,
    autopilot: Annotated[
        str,
        typer.Option(
            metavar="NAME", description="px4 or ardupilot, or a version of one, such as px4-1.15."
        ),
    ],
    out: OutputOption,
    fault: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            description="A fault, such as frozen-pose or lost-link, to inject into each flight.",
        ),
    ] = None,
    model: ModelOption = None,
    policy: Annotated[
        str,
        typer.Option(
            metavar="NAME", description="As in evaluate, or the hostile charge or random."
        ),
    ] = "learned",
    seed: SeedOption = 0,
) -> None:
    """Evaluate through the MAVLink code, against a mock autopilot."""
    from drone_nav.real.mock.safety_record import SAFETY_FILE, format_safety_summary

    result, records = drone_nav.rehearse(
        episodes, autopilot=autopilot, out=out, fault=fault, policy=policy, model=model, seed=seed
    )
    print_scores(result, out)
    print(format_safety_summary(records, fault))
    if unsafe_ids := [record.id for record in records if record.is_unsafe]:
        raise DroneNavError(
            f"{len(unsafe_ids)} flights touched the net or did not land, the first being "
            f"{unsafe_ids[0]!r}; see {out / SAFETY_FILE}"
        )
    if fault and not any(record.struck for record in records):
        raise DroneNavError(f"the fault {fault} was not tested: it strikes only a moving drone")
