import numpy as np

from drone_nav.sim.builtin.vehicle import Simulator
from drone_nav.task.episode import Task
from drone_nav.task.plan import Plan, Wait
from drone_nav.task.rollout import run_rollouts


def create_task(scene, name="a", instruction="go to the banana", **fields):
    fields = {"arena": scene.arena, "start": scene.start, "max_steps": 3} | fields
    return Task(id=name, instruction=instruction, **fields)


def fly(policy, *tasks):
    return list(run_rollouts(policy, Simulator(policy.model.config.world), tasks, 0))


def test_flight_does_not_depend_on_its_batch(small_pvn2, scene):
    task = create_task(scene(("Banana", 3, 2)))
    other = create_task(scene(start=(2, 2, 90)), "b", "a much longer and unknown text", max_steps=1)
    (alone,), (_, batched) = (fly(small_pvn2.create_policy(), *t) for t in ([task], [other, task]))
    assert len(alone.yaws) == 4 and np.ptp(alone.yaws) > 0
    np.testing.assert_allclose(batched.yaws, alone.yaws, atol=1e-4)


def test_typed_plan_and_other_arena_size_are_refused(small_pvn2, scene):
    planned = create_task(scene(), "a", plan=Plan(steps=(Wait(duration_s=1),)))
    flights = fly(small_pvn2.create_policy(), planned, create_task(scene(size_m=[4.7, 6]), "b"))
    assert "typed plan" in flights[0].reason
    assert "4.7 m square arena only, not 4.7 x 6 m" in flights[1].reason


def test_kept_map_carries_over_to_the_next_flight(small_pvn2, scene):
    traces = []
    policy = small_pvn2.create_policy(traces.append, keep_maps=True)
    fly(policy, create_task(scene(start=(2, 2, 0))))
    observed = traces[-1].observed
    fly(policy, create_task(scene(start=(2, 2, 180))))
    assert (traces[-1].observed >= observed).all() and traces[-1].observed.sum() > observed.sum()
