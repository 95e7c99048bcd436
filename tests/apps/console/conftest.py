"""A console that runs in the test's process, with the shipped network and a mock parser."""

import copy
from types import SimpleNamespace

import pytest

from drone_nav.api.vehicles import resolve_simulators
from drone_nav.apps.console.server import create_console_app
from drone_nav.evaluation.setup import PolicySource
from drone_nav.sim.builtin.renderer import render_overhead
from drone_nav.task.episode_files import load_demo_scene
from drone_nav.task.plan import Climb, GoToPoint, Land, Move, Plan, Refusal, Route, Target, Wait

STEPS = {
    "climb to 1.5 m": Climb(height_m=1.5),
    "slide 1 m left": Move(distance_m=1, bearing_deg=90),
    "land": Land(),
    "wait 1 second": Wait(duration_s=1),
    "wait 30 minutes": Wait(duration_s=1800),
    "go over it": Route(relation="over", target=Target(reference="same")),
    "go back to the start": GoToPoint(point="start"),
} | {
    f"go to the {name}": Route(target=Target(description=name))
    for name in ("banana", "gorilla", "windmill")
}


def parse_instruction(instruction):
    """Return the plan of clauses that are keys of `STEPS`, or refuse the first other clause."""
    clauses = instruction.split(", then ")
    if unknown := [clause for clause in clauses if clause not in STEPS]:
        return Refusal(unknown[0], "it cannot do that")
    return Plan(steps=[STEPS[clause].replace(text=clause) for clause in clauses])


@pytest.fixture(scope="session")
def create_console(shipped):
    """Return a function that creates a console's application, with no checkpoints."""
    model = copy.copy(shipped)
    model.own_parser = SimpleNamespace(
        parse=lambda instructions, _: list(map(parse_instruction, instructions)),
        match_names=shipped.parser.match_names,
    )
    open_vehicle = resolve_simulators("builtin").first
    source = PolicySource("learned", model)
    return lambda: create_console_app(
        source, load_demo_scene(4.7), open_vehicle, render_overhead, 0
    )
