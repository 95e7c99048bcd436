"""Small episodes and flights, for tests of what a run stores."""

import numpy as np

from drone_nav.evaluation.replay_settings import ReplaySettings
from drone_nav.evaluation.results import score_flights, write_results
from drone_nav.sim.builtin.renderer import render_overhead
from drone_nav.task.episode import Episode
from drone_nav.task.flight import Flight
from drone_nav.task.plan import Plan, Route, Target

MARKUP = '=1+1 </script><img src=x onerror="document.title=1"> {{ 7 * 191 }} | *a* \\b & 5% $x_1$'


def create_plan(description):
    return Plan(steps=[Route(target=Target(description=description))])


def create_episode(episode_id="a", **fields):
    """The path runs east to a banana. A gorilla stands to the north."""
    landmarks = [{"kind": "Banana", "x": 3.6, "y": 1}, {"kind": "Gorilla", "x": 1, "y": 4}]
    defaults = {
        "id": episode_id,
        "instruction": "go to the banana",
        "arena": {"landmarks": landmarks},
        "start": {"x": 1, "y": 1, "yaw_deg": 0},
        "path": [[1, 1], [3, 1]],
    }
    return Episode.model_validate(defaults | fields)


def create_flight(*points, flight_id="a", stopped=True, yaw_deg=0, **fields):
    positions = np.array([(1, 1), *points], float)
    yaws, heights = (np.full(len(positions), value) for value in (np.radians(yaw_deg), 0.7))
    return Flight(flight_id, positions, stopped, yaws=yaws, heights=heights, **fields)


def write_run(directory, episodes, flights, **metadata):
    evaluation = score_flights(episodes, {flight.id: flight for flight in flights})
    write_results(directory, metadata, ReplaySettings(), episodes, evaluation, render_overhead)
    return evaluation
