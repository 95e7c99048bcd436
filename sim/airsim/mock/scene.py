"""The mock server's spawned actors, with rendering and collision detection."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from drone_nav.assets.catalogue import Catalogue, Part
from drone_nav.assets.meshes import Mesh, assemble_parts, unpack_mesh
from drone_nav.geometry.camera import Camera
from drone_nav.geometry.frames import Array
from drone_nav.sim.airsim.mock.faults import FaultInjector
from drone_nav.sim.airsim.scene_builder import CUSTOM_MESH_ASSET, STOCK_ASSETS
from drone_nav.sim.airsim.wire import Pose, Vector3r
from drone_nav.sim.builtin.meshes import build_mesh_table
from drone_nav.sim.builtin.renderer import RenderScene, generate_grass_texture, render_frames
from drone_nav.task.world import DRONE_RADIUS_M

MAX_ACTORS = 20_000
SUN = np.array([-0.2, -0.24, 0.39])
GROUND_COLOUR, UNTEXTURED_COLOUR = 0x8C8C8C, "#b4b4b4"


@dataclass(frozen=True)
class Actor:
    asset: str
    pose: Pose
    scale: Vector3r
    colour: str | None = None
    """If set, it replaces the asset's colours."""

    @cached_property
    def rotation(self) -> Array:
        return self.pose.orientation.z_up

    @cached_property
    def size(self) -> Array:
        return np.asarray(np.maximum(np.abs(self.scale), 1e-4))


class Contact(NamedTuple):
    object_name: str
    normal: Array
    """(3,): a unit vector out of the object."""
    depth_m: float


class _BoundingBoxes(NamedTuple):
    names: list[str]
    centres: Array
    rotations: Array
    half_sizes: Array


def _build_asset_meshes(catalogue: Catalogue, faults: FaultInjector) -> dict[str, Mesh]:
    sizes = dict.fromkeys(["box"] if faults.should_trigger("missing-shapes") else STOCK_ASSETS, 1)
    if faults.should_trigger("oversized-sphere"):
        sizes["sphere"] = 2
    meshes = {
        name: assemble_parts([Part(shape, (size, size, size), (0, 0, 0), UNTEXTURED_COLOUR)])
        for shape, size in sizes.items()
        for name in STOCK_ASSETS[shape]
    }
    return meshes | {
        CUSTOM_MESH_ASSET.format(kind): unpack_mesh(landmark_class.mesh)
        for kind, landmark_class in catalogue.custom.items()
        if landmark_class.mesh
    }


class MockScene:
    """Actors above an infinite ground plane at `ground_z`, in the object frame with z up."""

    def __init__(self, ground_z: float, catalogue: Catalogue, faults: FaultInjector) -> None:
        self.actors: dict[str, Actor] = {}
        self.asset_meshes = _build_asset_meshes(catalogue, faults)
        self._ground, self._faults = np.array([0, 0, ground_z]), faults
        self._render_scene: RenderScene | None = None
        self._boxes: _BoundingBoxes | None = None

    def spawn_actor(self, name: str, actor: Actor) -> str:
        """Return the actor's name. As in Unreal, a substring of another's name gets a number."""
        if len(self.actors) >= MAX_ACTORS:
            raise ValueError(f"more than {MAX_ACTORS} actors")
        if clashes := [other for other in self.actors if name in other]:
            name += str(1 + max(int(re.split(r"\D", other)[-1] or 0) for other in clashes))
        self.actors[name] = actor
        self._render_scene = self._boxes = None
        return name

    def destroy_actor(self, name: str) -> bool:
        self._render_scene = self._boxes = None
        return self.actors.pop(name, None) is not None

    def update_actor(self, name: str, **changes: Any) -> bool:
        if name in self.actors:
            self.actors[name] = replace(self.actors[name], **changes)
            self._render_scene = self._boxes = None
        return name in self.actors

    def set_texture(self, name: str, path: str) -> bool:
        """Give the actor `name` the mean colour of the image at `path`.

        As in AirSim, the result is true whenever the actor exists, even if `path` is unreadable."""
        try:
            if self._faults.should_trigger("unreadable-textures"):
                raise FileNotFoundError(path)
            with Image.open(path) as image:
                mean = image.convert("RGB").resize((1, 1), Image.Resampling.BOX)
            colour = f"#{mean.tobytes().hex()}"
        except OSError:
            colour = UNTEXTURED_COLOUR
        return self.update_actor(name, colour=colour)

    def render_frame(self, camera: Camera, position: Array, world_from_camera: Array) -> Array:
        self._render_scene = self._render_scene or self._build_render_scene()
        origin = np.maximum(position - self._ground, (-np.inf, -np.inf, 0.01))
        frames = render_frames([self._render_scene], camera, origin[None], world_from_camera[None])
        return np.asarray(frames[0])

    def find_contact(self, position: Array) -> Contact | None:
        """Return the deepest contact of a drone at `position` with the ground or a bounding box."""
        ground_depth_m = float(self._ground[2] + DRONE_RADIUS_M - position[2])
        contact = Contact("Ground", np.array([0.0, 0.0, 1.0]), ground_depth_m)
        if self.actors:
            boxes = self._boxes = self._boxes or self._build_bounding_boxes()
            local = np.einsum("nij,ni->nj", boxes.rotations, position - boxes.centres)
            excess = np.abs(local) - boxes.half_sizes
            outside = np.maximum(excess, 0)
            distances = np.linalg.norm(outside, axis=1) + np.minimum(excess.max(axis=1), 0)
            index = int(distances.argmin())
            if (depth_m := float(DRONE_RADIUS_M - distances[index])) > contact.depth_m:
                is_outside = distances[index] > 0
                direction = outside[index] if is_outside else np.eye(3)[excess[index].argmax()]
                normal = boxes.rotations[index] @ np.copysign(direction, local[index])
                contact = Contact(boxes.names[index], normal / np.linalg.norm(normal), depth_m)
        return contact if contact.depth_m > 0 else None

    def _build_bounding_boxes(self) -> _BoundingBoxes:
        actors = self.actors.values()
        bounds = {
            asset: (mesh.vertices.min(axis=0), mesh.vertices.max(axis=0))
            for asset, mesh in self.asset_meshes.items()
        }
        low, high = np.swapaxes([bounds[actor.asset] * actor.size for actor in actors], 0, 1)
        rotations = np.array([actor.rotation for actor in actors])
        centres = np.array([actor.pose.position.z_up for actor in actors])
        centres += np.einsum("nij,nj->ni", rotations, (low + high) / 2)
        return _BoundingBoxes(list(self.actors), centres, rotations, (high - low) / 2)

    def _build_render_scene(self) -> RenderScene:
        # The rasteriser needs at least one mesh, so there is always a box underground.
        meshes = [assemble_parts([Part("box", (1, 1, 1), (0, 0, -2), "#000000")])]
        for actor in self.actors.values():
            vertices, faces, colours = self.asset_meshes[actor.asset]
            centre = actor.pose.position.z_up - self._ground
            vertices = (vertices * actor.size) @ actor.rotation.T + centre
            if actor.colour:
                colours = np.broadcast_to(list(bytes.fromhex(actor.colour[1:])), colours.shape)
            if vertices[:, 2].max() > 0:
                meshes.append(Mesh(vertices, faces, colours))
        instances = np.array([(index, 0, 0, 0) for index in range(len(meshes))], float)
        ground_texture = np.full_like(generate_grass_texture(0), GROUND_COLOUR)
        return RenderScene(
            build_mesh_table(meshes), instances, np.zeros((0, 5)), SUN, ground_texture
        )
