"""The person in charge of the cage, who sets up each layout and confirms each arming."""

import itertools
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from PIL.Image import Image

from drone_nav.errors import VehicleFault
from drone_nav.io.atomic import write_atomically
from drone_nav.real.config import LandingSite
from drone_nav.task.scene import Arena, Landmark, Scene, Start


class Operator(Protocol):
    def show_message(self, text: str) -> None: ...

    def request_layout(self, arena: Arena, site: LandingSite) -> None:
        """Block until the landmarks of `arena` are placed, with the drone on `site`."""

    def confirm_arming(self) -> bool: ...


class TerminalOperator:
    """Any answer but the requested word, and the end of input, is a refusal."""

    def __init__(self, directory: Path, draw_layout: Callable[[Scene], Image]) -> None:
        """`directory` gets the image from `draw_layout` of each layout."""
        self._draw_layout = draw_layout
        self._image_paths = (directory / f"layout-{number}.png" for number in itertools.count(1))

    def show_message(self, text: str) -> None:
        with suppress(OSError):  # A landing must not depend on the terminal.
            print(text, flush=True)

    def request_layout(self, arena: Arena, site: LandingSite) -> None:
        if not arena.landmarks:
            return
        start = Start(x=site.x, y=site.y, yaw_deg=site.yaw_deg)
        # A landing site may lie outside the arena, which validation would reject.
        image = self._draw_layout(Scene.model_construct(arena=arena, start=start))
        with write_atomically(path := next(self._image_paths)) as temporary_path:
            image.save(temporary_path)
        self.show_message(
            f"The drone is disarmed, and you may enter the cage. Set it up as in {path}:"
        )
        items: list[Landmark | Start] = [*arena.landmarks, start]
        for item in items:
            name = item.kind if isinstance(item, Landmark) else "the drone"
            self.show_message(
                f"  {name:16} x {item.x:5.2f} m   y {item.y:5.2f} m   facing "
                f"{item.yaw_deg:4.0f} degrees"
            )
        if not self._prompt_for_word("Type READY when that is done: ", "ready"):
            raise VehicleFault("the layout was not confirmed, so nothing was armed")

    def confirm_arming(self) -> bool:
        question = "Is the cage empty and shut, the landing spot clear, the pilot ready?"
        return self._prompt_for_word(f"{question} Type ARM to take off: ", "arm")

    def _prompt_for_word(self, prompt: str, expected_word: str) -> bool:
        try:
            return input(prompt).strip().casefold() == expected_word
        except EOFError:
            return False
