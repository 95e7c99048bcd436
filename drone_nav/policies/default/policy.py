"""The default policy: parser, executor, networks and position controller, for a batch of flights.

It imports no torch: the networks are behind a backend.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from drone_nav.control.lag_estimator import LagEstimate
from drone_nav.control.position_control import compute_velocity, compute_yaw_rate, limit_to_bounds
from drone_nav.geometry.frames import Array, angle_to_vector, from_frame, to_frame, vector_to_angle
from drone_nav.geometry.pytree import tree_concat, tree_index
from drone_nav.planning.conditions import LegCondition
from drone_nav.planning.directives import DroneState, LegRequest, LegResult, Setpoint
from drone_nav.planning.executor import Executor
from drone_nav.planning.feasibility import check_arena_extent, check_task_plan, match_descriptions
from drone_nav.planning.object_map import ObjectMap, Objects
from drone_nav.planning.session import Session
from drone_nav.planning.step_geometry import Pose, StepContext, align_yaw
from drone_nav.policies.model import Model
from drone_nav.policies.snapshot import PolicyTrace
from drone_nav.task.episode import MOVES, TURNS
from drone_nav.task.plan import Plan, Refusal
from drone_nav.task.protocols import Action, Observation, TaskInfo
from drone_nav.task.world import clip_command

FENCE_MARGIN_M = 0.02


class Memory(NamedTuple):
    """What one slot keeps for its next instruction."""

    feature_map: Any
    """The backend's map, as a batch of one."""
    session: Session


class DefaultPolicy:
    """`watch` is called with the first flight's trace after each decision.

    With `keep_maps`, a flight continues the previous one in its slot: it has its maps, and "it"
    and "the start" mean what they meant there.
    """

    _slots: Array
    _map: Any
    _lag: LagEstimate

    def __init__(
        self,
        model: Model,
        watch: Callable[[PolicyTrace], None] | None = None,
        keep_maps: bool = False,
    ) -> None:
        self.model, self._watch, self._keep_maps = model, watch, keep_maps
        self._backend = model.create_backend()
        self.maps: dict[int, Memory] = {}

    def reset(self, tasks: Sequence[TaskInfo]) -> Sequence[str | None]:
        model = self.model
        texts = [task.instruction for task in tasks if task.plan is None]
        parsed = iter(model.parser.parse(texts, model.catalogue) if texts else ())
        results = [task.plan or next(parsed) for task in tasks]
        self._plans = [result if isinstance(result, Plan) else None for result in results]
        plans = list(filter(None, self._plans))
        self._fits = match_descriptions(plans, model.parser, model.catalogue, model.kinds)
        step_texts = list({step.text: None for plan in plans for step in plan.steps})
        self._gists = dict(zip(step_texts, model.encode_gists(step_texts), strict=True))
        self._tasks, self._executors = tasks, dict[int, Executor]()
        self._refusals: list[Refusal | None] = []
        for slot, (task, result) in enumerate(zip(tasks, results, strict=True)):
            session = self.maps[slot].session if slot in self.maps else None
            self._refusals.append(
                result
                if isinstance(result, Refusal)
                else check_arena_extent(task)
                or check_task_plan(result, task, self._fits, model.config.world.height_m, session)
            )
        return [refusal and str(refusal) for refusal in self._refusals]

    def get_plan(self, slot: int) -> Plan | None:
        return self._plans[slot]

    def get_refusal(self, slot: int) -> Refusal | None:
        return self._refusals[slot]

    def act(self, slots: Array, observation: Observation) -> Action:
        if not self._executors:
            self._start_flights(slots, observation)
        elif len(slots) < len(self._slots):
            rows = np.searchsorted(self._slots, slots)
            self._map, self._lag = tree_index(self._map, rows), tree_index(self._lag, rows)
        self._slots = slots
        executors = [self._executors[slot] for slot in slots.tolist()]
        self._lag = self._lag.observe_velocity(observation.velocity)
        local, origins, seen = self._perceive(executors, observation)
        directives = [executor.get_directive() for executor in executors]
        velocity, yaw_rate = self._follow_setpoints(executors, directives, observation)
        leg_rows = [row for row, each in enumerate(directives) if isinstance(each, LegRequest)]
        output = None
        if leg_rows:
            output = self._fly_legs(executors, directives, leg_rows, local, origins)
            limits = [directives[row].speed_limit for row in leg_rows]
            speeds = np.minimum(output.command[:, 0], limits)
            velocity[leg_rows, :2] = speeds[:, None] * angle_to_vector(observation.yaw[leg_rows])
            yaw_rate[leg_rows] = output.command[:, 1]
        command = self._create_command(executors, velocity, yaw_rate, observation)
        if self._keep_maps:
            for row, (slot, executor) in enumerate(zip(slots.tolist(), executors, strict=True)):
                self.maps[slot] = Memory(
                    tree_index(self._map, np.array([row])), executor.session.copy()
                )
        if self._watch:
            self._watch(
                self._create_trace(executors[0], seen[0], output if 0 in leg_rows else None)
            )
        stop = np.array([executor.has_arrived for executor in executors])
        return Action(command, stop, [executor.failure for executor in executors])

    def _start_flights(self, slots: Array, observation: Observation) -> None:
        config, maps = self.model.config, []
        empty_map = self._backend.create_map(1)
        for row, slot in enumerate(slots.tolist()):
            task, plan = self._tasks[slot], self._plans[slot]
            assert plan
            pose = Pose(observation.position[row], observation.yaw[row], observation.height[row])
            if not (memory := self.maps.get(slot)):
                sizes = config.world.size_m, config.map.cells, len(self.model.kinds)
                context = StepContext(task.extent_m, task.start.xy, config.world.height_m)
                memory = Memory(empty_map, Session(ObjectMap(task.extent_m, *sizes), context))
            # A model that relies on the words' gist was never trained on legs without words.
            has_gist = any(self._gists[step.text].any() for step in plan.steps)
            state = DroneState(pose, observation.velocity[row])
            session = memory.session.copy()
            self._executors[slot] = Executor(plan, self._fits, session, state, task, not has_gist)
            maps.append(memory.feature_map)
        self._map, self._lag = tree_concat(maps), LagEstimate.create_prior(len(slots))

    def _perceive(
        self, executors: Sequence[Executor], observation: Observation
    ) -> tuple[Observation, Array, Array]:
        """Update the maps. Return the observation in the windows' frames, their origins (B, 2),
        and their masks of seen cells."""
        measured = (
            observation.yaw.tolist(),
            observation.height.tolist(),
            observation.yaw_rate.tolist(),
        )
        shifts, origins = np.empty((len(executors), 2), int), np.empty((len(executors), 2))
        for row, (executor, yaw, height, yaw_rate) in enumerate(
            zip(executors, *measured, strict=True)
        ):
            state, objects = executor.state, executor.session.objects
            state.pose = Pose(observation.position[row], align_yaw(yaw, state.pose.yaw), height)
            state.velocity, state.yaw_rate = observation.velocity[row], yaw_rate
            shifts[row], origins[row] = objects.move_window(state.pose), objects.window_origin
        local = observation._replace(
            position=observation.position - origins,
            camera_position=observation.camera_position - np.pad(origins, ((0, 0), (0, 1))),
        )
        update = np.array([executor.should_integrate() for executor in executors])
        self._map, detections = self._backend.perceive(self._map, local, shifts, update)
        for row, executor in enumerate(executors):
            detected = Objects(
                detections.positions[row], detections.presence[row], detections.classes[row]
            )
            executor.session.objects.update(detected, detections.seen[row])
        return local, origins, detections.seen

    def _follow_setpoints(
        self,
        executors: Sequence[Executor],
        directives: Sequence[Setpoint | LegRequest],
        observation: Observation,
    ) -> tuple[Array, Array]:
        """Return world velocities (B, 3) and yaw rates (B,). Of a leg, only the height is held."""
        rows = []
        for executor, directive in zip(executors, directives, strict=True):
            pose = executor.state.pose
            goal = (
                directive.pose
                if isinstance(directive, Setpoint)
                else pose._replace(height=directive.height)
            )
            rows.append((*goal.position, goal.height, goal.yaw - pose.yaw, directive.speed_limit))
        table = np.array(rows)
        velocity = compute_velocity(observation, table[:, :2], table[:, 2], table[:, 4])
        return velocity, compute_yaw_rate(table[:, 3], observation.yaw_rate)

    def _fly_legs(
        self,
        executors: Sequence[Executor],
        directives: Sequence[Any],
        leg_rows: list[int],
        local: Observation,
        origins: Array,
    ) -> Any:
        """Run LingUNet and the control network on `leg_rows`, and report to their executors."""
        rows = np.array(leg_rows)
        gists = [self._gists[executors[row].step.text] for row in leg_rows]
        requests = [directives[row] for row in leg_rows]
        condition = create_leg_condition(requests, origins[rows], gists, len(self.model.kinds))
        map_ = self._map if len(rows) == len(executors) else tree_index(self._map, rows)
        local = local._replace(image=local.image[:, :0]).select_rows(rows)
        output = self._backend.decide(map_, condition, self._lag.lag_s[rows], local)
        goals, end_yaws = output.goal + origins[rows], vector_to_angle(output.end_facing).tolist()
        results = zip(output.stop.tolist(), output.searching.tolist(), goals, end_yaws, strict=True)
        for row, result in zip(leg_rows, results, strict=True):
            executors[row].report_leg(LegResult(*result))
        return output

    def _create_command(
        self,
        executors: Sequence[Executor],
        velocity: Array,
        yaw_rate: Array,
        observation: Observation,
    ) -> Array:
        low, high = np.array([executor.bounds for executor in executors])[..., :2].swapaxes(0, 1)
        horizontal = limit_to_bounds(
            velocity[:, :2], observation, low + FENCE_MARGIN_M, high - FENCE_MARGIN_M
        )
        facing = angle_to_vector(observation.yaw)
        forward, left = to_frame(horizontal, facing).T
        command = clip_command(np.column_stack([forward, yaw_rate, left, velocity[:, 2]]))
        self._lag = self._lag.record_setpoint(
            observation.velocity, from_frame(command[:, ::2], facing)
        )
        return command

    def _create_trace(self, executor: Executor, seen: Array, output: Any) -> PolicyTrace:
        objects = executor.session.objects
        return PolicyTrace(
            self._backend.classify_cells(tree_index(self._map, np.array([0])))[0],
            seen,
            output.visitation[0] if output else np.zeros((2, *seen.shape)),
            output.unseen[0] if output else np.zeros(2),
            objects.window_origin,
            objects.window_m,
            executor.step_index,
            executor.locate_targets(),
        )


def create_leg_condition(
    requests: Sequence[LegRequest], window_origins: Array, gists: Sequence[Array], kind_count: int
) -> LegCondition[Array]:
    """Return the batch of `requests`, each in the frame of its window."""
    count = len(requests)
    kinds, focus = np.zeros((count, 2, kind_count)), np.zeros((count, 2, 2))
    has_focus = np.zeros((count, 2), bool)
    for row, request in enumerate(requests):
        for slot, fits in enumerate(request.fits):
            kinds[row, slot] = fits
        for slot, position in enumerate(request.focus):
            focus[row, slot], has_focus[row, slot] = position - window_origins[row], True
    is_absolute = np.array([[request.move == "place"] for request in requests])
    return LegCondition(
        move=np.eye(len(MOVES))[[MOVES.index(request.move) for request in requests]],
        turn=np.eye(len(TURNS))[[TURNS.index(request.turn) for request in requests]],
        kinds=kinds,
        focus=focus,
        has_focus=has_focus,
        anchor=np.array([request.anchor for request in requests]) - is_absolute * window_origins,
        origin=np.array([request.origin.position for request in requests]) - window_origins,
        origin_facing=angle_to_vector([request.origin.yaw for request in requests]),
        through=np.array([request.through for request in requests]),
        gist=np.array(gists),
    )
