"""`drone-nav serve`."""

from pathlib import Path
from typing import Annotated

import typer

from drone_nav.cli.options import ModelOption, PolicyOption, PortOption, SeedOption, VehicleOption


def serve(
    port: PortOption = 8000,
    scene: Annotated[
        Path | None, typer.Option(metavar="FILE", description="The scene to begin with.")
    ] = None,
    model: ModelOption = None,
    policy: PolicyOption = "learned",
    vehicle: VehicleOption = "builtin",
    seed: SeedOption = 0,
) -> None:
    """Fly a simulator from a page in the browser, served on loopback."""
    from drone_nav.api.serve import serve_console

    serve_console(
        port, scene, policy, model, vehicle, seed, lambda url: print(f"Open {url}", flush=True)
    )
