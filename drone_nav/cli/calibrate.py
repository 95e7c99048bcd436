"""`drone-nav calibrate`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from drone_nav.errors import InputError


def _parse_corner_counts(corners: str) -> tuple[int, int]:
    match = re.fullmatch(r"([3-9]|[1-4]\d) *[x, ] *([3-9]|[1-4]\d)", corners.strip().lower())
    if not match:
        raise InputError(f"corners = {corners!r}: expected two counts from 3 to 49, such as 9x6")
    return int(match[1]), int(match[2])


def calibrate(
    images: Annotated[
        list[Path], typer.Argument(description="Images of a checkerboard, or directories of them.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", description="The YAML file to write.")],
    corners: Annotated[
        str, typer.Option(metavar="AxB", description="The board's inner corners.")
    ] = "9x6",
) -> None:
    """Estimate a camera's intrinsics."""
    import yaml

    from drone_nav.io.atomic import write_lines
    from drone_nav.io.output_directory import lock_output_directory
    from drone_nav.real.camera.calibration import calibrate_camera

    corner_counts = _parse_corner_counts(corners)
    with lock_output_directory(out.parent, [out.name]):
        intrinsics, error_px = calibrate_camera(images, corner_counts)
        text = yaml.safe_dump(intrinsics.model_dump(mode="json"), sort_keys=False)
        write_lines(out, text.splitlines())
    print(f"Wrote {out}; the corners fit to {error_px:.2f} px. Name it as camera.calibration.")
