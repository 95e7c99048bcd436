"""The configuration of AirSim instances, from an airsim:// URL or a vehicle file."""

from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, PositiveFloat, ValidationInfo, field_validator

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.io.validation import FieldError, Settings

DEFAULT_PORT = 41451
SCHEME = "airsim://"
MAX_INSTANCES = 64

type Shape = Literal["box", "sphere", "cylinder", "cone"]


def parse_address(address: str) -> tuple[str, int]:
    parts = urlsplit("//" + address.strip().removeprefix(SCHEME).rstrip("/"))
    if not parts.hostname or parts.path or parts.query or parts.port == 0:
        raise ValueError(f"expected HOST:PORT, such as 127.0.0.1:{DEFAULT_PORT}")
    parts.hostname.encode("idna")
    return parts.hostname, parts.port or DEFAULT_PORT


def _require_distinct(addresses: tuple[str, ...]) -> tuple[str, ...]:
    endpoints = [
        parse_address(address.lower().replace("localhost", "127.0.0.1")) for address in addresses
    ]
    if len(set(endpoints)) < len(endpoints):
        raise ValueError("an instance is named twice")
    return addresses


class Asset(Settings):
    """A custom Unreal static mesh, with its origin at the centre of its base."""

    name: str
    scale: PositiveFloat = 1.0
    yaw_deg: float = 0.0
    z_m: float = 0.0


def _resolve_kind(kind: str, info: ValidationInfo) -> str:
    catalogue: Catalogue = info.context or BUILT_IN_CATALOGUE
    return catalogue.resolve_kind(kind)


class AirSimConfig(Settings):
    type: Literal["airsim"] = "airsim"
    instances: Annotated[tuple[str, ...], AfterValidator(_require_distinct)] = Field(
        default=(f"127.0.0.1:{DEFAULT_PORT}",), min_length=1, max_length=MAX_INSTANCES
    )
    camera: str | None = None
    """The default is the first camera in AirSim's settings, or else front_center."""
    assets: dict[Annotated[str, AfterValidator(_resolve_kind)], Asset] = Field(default_factory=dict)
    shapes: dict[Shape, str] = Field(default_factory=dict)
    """Replaces a shape's stock asset by a mesh that is 1 m across and centred on its origin."""
    textures: Path | None = None
    """The directory for texture files, which AirSim must be able to read."""
    textures_on_server: str | None = Field(default=None, min_length=1)
    """The path of `textures` in AirSim's file system, if it differs."""
    verify_scene: bool = True
    """Whether to check shapes and colours in rendered frames before flying."""
    timeout_s: PositiveFloat = 15.0

    @field_validator("assets", mode="before")
    @classmethod
    def _reject_duplicate_kinds(cls, given: Any) -> Any:
        first_spellings: dict[str, object] = {}
        for kind in given if isinstance(given, dict) else ():
            if (first := first_spellings.setdefault(str(kind).strip().casefold(), kind)) != kind:
                raise FieldError((kind,), kind, f"the same kind as {first!r}")
        return given
