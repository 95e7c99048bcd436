"""Builds arenas in AirSim from primitive shapes. Actors are pooled: spawned once, then moved."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from drone_nav.assets.catalogue import Part
from drone_nav.errors import InputError, find_closest_match
from drone_nav.geometry.frames import Array, euler_to_matrix
from drone_nav.sim.airsim.config import AirSimConfig, Asset
from drone_nav.sim.airsim.rpc import RpcClient
from drone_nav.sim.airsim.textures import TextureDirectory
from drone_nav.sim.airsim.wire import Pose, Vector3r
from drone_nav.sim.builtin.meshes import build_fence_parts
from drone_nav.sim.builtin.renderer import GRASS, WATER
from drone_nav.task.scene import Arena

ACTOR_PREFIX = "dronenav_"
STOCK_ASSETS = {
    "box": ("Cube", "1M_Cube", "1M_Cube_Chamfer"),
    "sphere": ("Sphere",),
    "cylinder": ("Cylinder",),
    "cone": ("Cone",),
}
"""Unreal's assets for each shape, in order of preference. Each is 1 m across, and centred."""
CUSTOM_MESH_ASSET = "DroneNav_{}"
"""The default asset name for a landmark class that has a mesh."""
MIN_FLOOR_SIZE_M = 80.0
HIDDEN_POSE = Pose(Vector3r(0, 0, 200))
"""Unused actors are moved underground."""


class Appearance(NamedTuple):
    asset: str
    colour: str | None


class ActorSpec(NamedTuple):
    appearance: Appearance
    scale: Vector3r
    pose: Pose


def find_shape_assets(config: AirSimConfig, available: Sequence[str]) -> dict[str, str]:
    """Map each shape to its preferred asset in `available`. Shapes with none are omitted."""
    stock = {
        shape: name
        for shape, names in STOCK_ASSETS.items()
        for name in reversed(names)
        if name in available
    }
    return stock | {shape: name for shape, name in config.shapes.items() if name in available}


def describe_missing_shapes(config: AirSimConfig, available: Sequence[str]) -> list[str]:
    found = find_shape_assets(config, available)
    return [
        f"no {shape} (looked for {', '.join(names)})"
        for shape, names in STOCK_ASSETS.items()
        if shape not in found
    ]


def describe_missing_assets(config: AirSimConfig, available: Sequence[str]) -> list[str]:
    """Return a message for each asset that `config` names and `available` lacks."""
    names = {f"assets.{kind}.name": asset.name for kind, asset in config.assets.items()}
    names |= {f"shapes.{shape}": name for shape, name in config.shapes.items()}
    return [
        f"{field} = {name!r}: AirSim has no such asset; did you mean "
        f"{find_closest_match(name, available)!r}?"
        for field, name in names.items()
        if name not in available
    ]


def _create_floor_part(size_m: float) -> Part:
    return Part("box", (size_m, size_m, 0.2), (0, 0, -0.1), f"#{bytes(GRASS).hex()}")


class SceneBuilder:
    """`floor_centre` (3,) is the centre of the arena's floor in AirSim's object frame, z up."""

    def __init__(
        self, client: RpcClient, config: AirSimConfig, available: list[str], floor_centre: Array
    ) -> None:
        self._client, self._assets = client, config.assets
        self._available, self._floor_centre = available, floor_centre
        self.shape_assets = find_shape_assets(config, available)
        self.textures = TextureDirectory(config)
        self._name_prefix, self._spawn_count = f"{ACTOR_PREFIX}{secrets.token_hex(3)}_", 0
        self._actors: dict[Appearance, dict[str, ActorSpec]] = defaultdict(dict)

    def close(self) -> None:
        self.textures.close()

    def build_arena(self, arena: Arena, blind: bool) -> None:
        """Replace the scene by `arena`. With `blind`, omit landmarks that have no asset."""
        self._update_actors(self._iterate_arena_actors(arena, blind))

    def build_test_scene(self, part: Part) -> None:
        """Replace the scene by the floor and `part`, whose origin is the floor's centre."""
        parts = [_create_floor_part(MIN_FLOOR_SIZE_M), part]
        self._update_actors(self._iterate_part_actors(parts, self._floor_centre))

    def _update_actors(self, specs: Iterable[ActorSpec]) -> None:
        """Make the scene equal `specs`, reusing pooled actors that have the same appearance."""
        specs_by_appearance: dict[Appearance, list[ActorSpec]] = {key: [] for key in self._actors}
        for spec in specs:
            specs_by_appearance.setdefault(spec.appearance, []).append(spec)
        calls: list[tuple[Any, ...]] = []
        new_specs = []
        for appearance, group in specs_by_appearance.items():
            pool = self._actors[appearance]
            new_specs += group[len(pool) :]
            for index, (name, old) in enumerate(pool.items()):
                spec = group[index] if index < len(group) else old._replace(pose=HIDDEN_POSE)
                pool[name] = spec
                if spec.pose != old.pose:
                    calls.append(("simSetObjectPose", name, spec.pose, True))
                if spec.scale != old.scale:
                    calls.append(("simSetObjectScale", name, spec.scale))
        if not all(self._client.call_all(calls)):
            raise self._client.create_fault("lost an arena actor; is another client using it?")
        self._spawn_actors(new_specs)

    def _spawn_actors(self, specs: list[ActorSpec]) -> None:
        # Unreal renames an actor whose name is a substring of another's, hence the final "_".
        names = [f"{self._name_prefix}{self._spawn_count + index}_" for index in range(len(specs))]
        self._spawn_count += len(specs)
        actual_names = self._client.call_all(
            ("simSpawnObject", name, spec.appearance.asset, spec.pose, spec.scale, False, False)
            for name, spec in zip(names, specs, strict=True)
        )
        calls = []
        for name, spec in zip(actual_names, specs, strict=True):
            self._actors[spec.appearance][name] = spec
            if spec.appearance.colour:
                path = self.textures.write_texture(spec.appearance.colour)
                calls.append(("simSetObjectMaterialFromTexture", name, path, 0))
        # The result is true even for an unreadable file; `scene_verification` detects that.
        if not all(self._client.call_all(calls)):
            raise self._client.create_fault(
                "could not texture an actor; its build may lack DomainRandomizationMaterial"
            )

    def _iterate_arena_actors(self, arena: Arena, blind: bool) -> Iterator[ActorSpec]:
        floor = _create_floor_part(max(MIN_FLOOR_SIZE_M, 2 * arena.extent_m.max()))
        fences = build_fence_parts(arena.extent_m)
        yield from self._iterate_part_actors([floor, *fences], self._floor_centre)
        origin = self._floor_centre - np.append(arena.extent_m / 2, 0)
        for lake in arena.lakes:
            size = (2 * lake.radius_m, 2 * lake.radius_m, 0.01)
            water = Part("cylinder", size, (lake.x, lake.y, 0), f"#{bytes(WATER).hex()}")
            yield from self._iterate_part_actors([water], origin)
        for landmark in arena.landmarks:
            position = origin + np.append(landmark.xy, 0)
            if asset := self._find_asset(landmark.kind):
                rotation = euler_to_matrix(0, 0, np.radians(landmark.yaw_deg + asset.yaw_deg))
                pose = Pose.from_z_up(position + np.array([0, 0, asset.z_m]), rotation)
                yield ActorSpec(Appearance(asset.name, None), Vector3r(*[asset.scale] * 3), pose)
            elif parts := arena.catalogue[landmark.kind].parts:
                yield from self._iterate_part_actors(parts, position, landmark.yaw_deg)
            elif not blind:
                raise InputError(
                    f"AirSim at {self._client.address} has no asset for the landmark "
                    f"{landmark.kind!r}, and cannot be sent a mesh. Import the mesh into Unreal "
                    f"and put `assets: {{{landmark.kind}: {{name: ITS_NAME}}}}` in a vehicle file, "
                    "or start the mock AirSim server as `drone-nav --landmarks FILE airsim serve`"
                )

    def _find_asset(self, kind: str) -> Asset | None:
        if kind not in self._assets and (name := CUSTOM_MESH_ASSET.format(kind)) in self._available:
            return Asset(name=name)
        return self._assets.get(kind)

    def _iterate_part_actors(
        self, parts: Sequence[Part], position: Array, yaw_deg: float = 0
    ) -> Iterator[ActorSpec]:
        """Yield the actors of an object made of `parts`. A shape with no asset becomes a box."""
        world_from_object = euler_to_matrix(0, 0, np.radians(yaw_deg))
        rotations = euler_to_matrix(*np.radians([part.rotation_deg for part in parts]).T)
        for part, rotation in zip(parts, world_from_object @ rotations, strict=True):
            asset = self.shape_assets.get(part.shape, self.shape_assets["box"])
            pose = Pose.from_z_up(position + world_from_object @ part.centre, rotation)
            yield ActorSpec(Appearance(asset, part.colour), Vector3r(*map(float, part.size)), pose)


def destroy_spawned_actors(client: RpcClient) -> None:
    """Destroy every actor named with `ACTOR_PREFIX`, including those of a killed run."""
    names = client.call_typed(list[str], "simListSceneObjects", f"{ACTOR_PREFIX}.*")
    client.call_all(("simDestroyObject", name) for name in names)
