"""`drone-nav landmarks`."""

from pathlib import Path
from typing import Annotated

import typer

from drone_nav.errors import InputError


def landmarks(
    out: Annotated[Path, typer.Option(metavar="FILE", description="A new PNG file.")],
    file: Annotated[
        Path | None, typer.Argument(description="A catalogue.  [default: every known kind]")
    ] = None,
) -> None:
    """Validate a catalogue of landmarks, and draw a contact sheet of them."""
    from drone_nav.api.landmarks import add_landmarks, get_catalogue
    from drone_nav.assets.meshes import build_mesh
    from drone_nav.geometry.frames import compute_xy_norm
    from drone_nav.io.atomic import write_atomically
    from drone_nav.io.output_directory import lock_output_directory
    from drone_nav.sim.builtin.contact_sheet import render_contact_sheet

    if out.suffix.lower() != ".png":
        raise InputError(f"out = {str(out)!r}: expected a name that ends in .png")
    kinds = add_landmarks(file) if file else list(get_catalogue())
    catalogue = get_catalogue()
    with lock_output_directory(out.parent, [out.name]), write_atomically(out) as temporary_path:
        render_contact_sheet(kinds, catalogue).save(temporary_path)
    for kind in kinds:
        vertices = build_mesh(catalogue[kind]).vertices
        diameter_m, height_m = 2 * compute_xy_norm(vertices).max(), vertices[:, 2].max()
        size = f"{diameter_m:.2f} m across, {height_m:.2f} m tall"
        print(f"{kind:{max(map(len, kinds))}}  {size}: {', '.join(catalogue[kind].names)}")
    print(f"Wrote {out}")
