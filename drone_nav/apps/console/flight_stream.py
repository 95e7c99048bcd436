"""Flies one task in a thread, and reports it as a stream of JSON events."""

import logging
import math
import queue
import secrets
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from PIL import Image

from drone_nav.errors import DroneNavError
from drone_nav.evaluation.setup import PolicySource
from drone_nav.geometry.frames import Array
from drone_nav.policies.default.policy import DefaultPolicy
from drone_nav.policies.snapshot import PolicyTrace
from drone_nav.task.action_check import validate_action
from drone_nav.task.episode import Task
from drone_nav.task.flight import REFUSED, Flight
from drone_nav.task.plan import Plan, Refusal
from drone_nav.task.protocols import Action, Observation, PlanProvider, TaskInfo, VehicleFactory
from drone_nav.task.rollout import run_rollouts
from drone_nav.viz.encoding import encode_data_url
from drone_nav.viz.page_data import encode_plan, encode_snapshot
from drone_nav.viz.policy_snapshot import PolicySnapshot

MAX_CHECKPOINT_COUNT = 1000

type Event = dict[str, Any]
"""Its `type` is "plan", "decision", or one of the final two, "end" and "error"."""

log = logging.getLogger(__name__)


class _Checkpoint(NamedTuple):
    """The state at one decision, from which another instruction can continue."""

    flight: Flight
    """Only the pose at that decision."""
    memory: object
    """The policy's maps, and the referents of "it" and "the start"."""


class _StreamingPolicy:
    """Wraps a policy for one flight, and emits its plan and each of its decisions."""

    def __init__(
        self,
        source: PolicySource,
        checkpoint: _Checkpoint | None,
        emit_event: Callable[[Event], None],
        store_checkpoint: Callable[[_Checkpoint], str],
    ) -> None:
        self._model, self._emit_event = source.model, emit_event
        self._store_checkpoint = store_checkpoint
        self._traces: list[PolicyTrace] = []
        policy: Any = source.create_policy(watch=self._traces.append, keep_maps=True)
        self._policy = policy
        self._planner = policy if isinstance(policy, DefaultPolicy) else None
        if checkpoint and source.model:
            self._policy.maps[0] = checkpoint.memory
        self.is_cancelled = False

    def reset(self, tasks: Sequence[TaskInfo]) -> Sequence[str | None] | None:
        refusals: Sequence[str | None] | None = self._policy.reset(tasks)
        if plan := self.get_plan(0):
            self._emit_event({"type": "plan", "steps": encode_plan(plan)})
        return refusals

    def get_plan(self, slot: int) -> Plan | None:
        return self._policy.get_plan(slot) if isinstance(self._policy, PlanProvider) else None

    def get_refusal(self, slot: int) -> Refusal | None:
        return self._planner.get_refusal(slot) if self._planner else None

    def act(self, slots: Array, observation: Observation) -> Action:
        action = validate_action(self._policy.act(slots, observation), len(slots))
        self._emit_event(self._create_decision_event(observation))
        return action._replace(give_up=["cancelled"]) if self.is_cancelled else action

    def _create_decision_event(self, observation: Observation) -> Event:
        position, yaws, heights = observation.position, observation.yaw, observation.height
        images, snapshot, memory = [Image.fromarray(observation.image[0])], None, None
        if model := self._model:
            snapshot = PolicySnapshot.from_trace(self._traces.pop(), model.kinds, model.catalogue)
            images, memory = images + snapshot.render_panels(position[0]), self._policy.maps[0]
        flight = Flight("", position.copy(), False, yaws=yaws.copy(), heights=heights.copy())
        return {
            "type": "decision",
            "pose": [*position[0].tolist(), math.degrees(yaws[0]), float(heights[0])],
            "checkpoint": self._store_checkpoint(_Checkpoint(flight, memory)),
            "images": [encode_data_url(image, "png") for image in images],
            **(encode_snapshot(snapshot) if snapshot else {"targets": []}),
        }


def _format_sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:].removesuffix('.')}."


class FlightEventStream:
    """Flies one task at a time, since an AirSim server serves only one flight."""

    def __init__(self, source: PolicySource, open_vehicle: VehicleFactory, seed: int) -> None:
        self._source, self._open_vehicle, self._seed = source, open_vehicle, seed
        self._vehicle_lock = threading.Lock()
        self._checkpoints: dict[str, _Checkpoint] = {}

    def stream_flight(self, task: Task, checkpoint_id: str | None = None) -> Generator[Event]:
        """Yield the events of `task`. Closing the generator cancels the flight.

        With the `checkpoint_id` of a decision event, the flight continues from that decision.
        """
        checkpoint = self._checkpoints.get(checkpoint_id or "")
        if checkpoint_id and not checkpoint:
            message = (
                "The server no longer has the map of that moment: it has restarted, or flown "
                f"{MAX_CHECKPOINT_COUNT} decisions since. Fly from the start."
            )
            yield {"type": "error", "message": message}
            return
        task = checkpoint.flight.create_followup_task(task) if checkpoint else task
        events = queue.SimpleQueue[Event]()
        policy = _StreamingPolicy(self._source, checkpoint, events.put, self._store_checkpoint)
        threading.Thread(
            target=lambda: events.put(self._fly_task(policy, task)), daemon=True
        ).start()
        try:
            while (event := events.get())["type"] not in ("end", "error"):
                yield event
            yield event
        finally:
            policy.is_cancelled = True

    def _store_checkpoint(self, checkpoint: _Checkpoint) -> str:
        """Return an id that is valid for the next `MAX_CHECKPOINT_COUNT` decisions."""
        self._checkpoints[checkpoint_id := secrets.token_hex(8)] = checkpoint
        if len(self._checkpoints) > MAX_CHECKPOINT_COUNT:
            del self._checkpoints[next(iter(self._checkpoints))]
        return checkpoint_id

    def _fly_task(self, policy: _StreamingPolicy, task: Task) -> Event:
        """Fly `task`, and return its final event."""
        world = self._source.world
        try:
            with self._vehicle_lock, closing(self._open_vehicle(world, 1, blind=False)) as vehicle:
                (flight,) = run_rollouts(policy, vehicle, [task], self._seed)
        except DroneNavError as error:
            return {"type": "error", "message": _format_sentence(str(error))}
        except Exception:
            log.exception("The flight failed.")
            return {"type": "error", "message": "The flight failed. The terminal shows why."}
        message = _format_sentence(flight.reason or "stopped")
        if flight.reason and flight.reason.startswith(REFUSED):
            refusal = policy.get_refusal(0)
            return {"type": "error", "message": message, "words": refusal and refusal.words}
        return {"type": "end", "stopped": flight.stopped, "message": message}
