"""Inputs for the networks."""

import numpy as np

from drone_nav.geometry.frames import angle_to_vector
from drone_nav.planning.conditions import LegCondition
from drone_nav.sim.builtin.vehicle import Simulator
from drone_nav.task.episode import MOVES, TURNS
from drone_nav.task.world import World


def record_observations(scenes, step_count, command=(0.5, 0.8)):
    """Return the batched observations of drones that start in `scenes` and repeat `command`."""
    slots, simulator = np.arange(len(scenes)), Simulator(World())
    first = simulator.reset(slots, scenes, range(len(scenes)))
    commands = np.tile(command, (len(slots), 1))
    return [first, *(simulator.step(slots, commands) for _ in range(step_count - 1))]


def create_leg(model, observation, move="to", kinds=(), **fields):
    """Return a `LegCondition` of one row that begins at `observation`, about these `kinds`."""
    fits = np.zeros((1, 2, len(model.kinds)))
    for slot, kind in enumerate(kinds):
        fits[0, slot, model.kinds.index(kind)] = 1
    leg = LegCondition(
        move=np.eye(len(MOVES))[[MOVES.index(move)]],
        turn=np.eye(len(TURNS))[:1],
        kinds=fits,
        focus=np.zeros((1, 2, 2)),
        has_focus=np.zeros((1, 2), bool),
        anchor=np.zeros((1, 2)),
        origin=observation.position,
        origin_facing=angle_to_vector(observation.yaw),
        through=np.zeros(1, bool),
        gist=np.zeros((1, model.config.language.reader_width)),
    )
    return leg._replace(**{name: np.array([value]) for name, value in fields.items()})
