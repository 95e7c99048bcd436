"""A study's texts and rules. The default texts are this project's own, not the paper's."""

from pathlib import Path
from typing import Annotated, Self
from urllib.parse import parse_qs, quote, urlsplit

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from drone_nav.io.validation import FieldError, Settings, validate_input
from drone_nav.io.yaml_files import read_yaml

type Key = Annotated[str, Field(pattern=r"^\w[\w -]{0,39}$")]
SCORES = range(1, 6)
TEXT_SETTINGS = (
    *("title", "consent", "tutorial", "statements", "scale", "flags"),
    *("completion_code", "completion_url"),
)
"""The settings that participants read, which must reach them exactly as typed."""
CODE_PLACEHOLDER = "{code}"

RATING_CONSENT = """\
You will watch short animations of a drone that was given an instruction, and say how well it did. \
Each takes under a minute.

We store your ratings, your comments, when you gave them and any participant id in your link. \
We do not store your name or your network address. Results may be published without ids.

Taking part is voluntary, and you may stop at any time by closing this page."""

RATING_TUTORIAL = """\
Each page shows an instruction, and the drone's flight from above. The drone is the pink arrow. \
It starts at the white arrow, and the pale wedge is what its camera sees.

Left and right are the drone's own. It usually flies above the objects, so passing over one is \
no crash.

Say how far you agree with each statement. Judge by the instruction alone, and if you cannot tell \
what it asks, say so. A few pages check that you are reading."""

WRITING_CONSENT = """\
You will see routes that a drone flies, and write an instruction for each. Each takes a minute or \
two.

We store what you write, when you wrote it and any participant id in your link. We do not store \
your name or your network address. What you write may be published without ids, and used to train \
and test software, so put nothing personal in it.

Taking part is voluntary, and you may stop at any time by closing this page."""

WRITING_TUTORIAL = """\
Each page shows a route from above. The drone starts at the white arrow, facing the way that it \
points, follows the pink line and stops in the ring. You also see what its camera sees on the way.

Write in English what you would tell a pilot, so that they fly this route and stop where it ends. \
The pilot sees only through the camera: they have no map, line or ring.

Use your own words, and call things whatever you like."""


class _CommonConfig(Settings):
    completion_code: str | None = None
    """A code for every participant, as Prolific requires. By default each gets a unique one."""
    completion_url: str | None = None
    """The link on the last page. `{code}` in it is replaced by the participant's code."""

    @model_validator(mode="after")
    def _check_completion_url(self) -> Self:
        if self.completion_url is None:
            return self
        url = urlsplit(self.completion_url)
        if url.scheme not in ("http", "https") or not url.hostname:
            message = "expected a URL that begins with https:// or http://"
        elif self.completion_code and self._get_url_code() not in (None, self.completion_code):
            message = f"its code is not completion_code = {self.completion_code!r}"
        else:
            return self
        raise FieldError(("completion_url",), self.completion_url, message)

    def _get_url_code(self) -> str | None:
        """Return the value of Prolific's `cc` parameter in `completion_url`, if it is literal."""
        codes = parse_qs(urlsplit(self.completion_url or "").query).get("cc", [])
        return next((code for code in codes if CODE_PLACEHOLDER not in code), None)

    @property
    def shared_code(self) -> str | None:
        """The completion code of every participant, or None if each has a unique one."""
        return self.completion_code or self._get_url_code()

    def format_completion_url(self, code: str) -> str:
        """Return the completion URL for a participant's `code`, or "" if there is none."""
        return (self.completion_url or "").replace(CODE_PLACEHOLDER, quote(code, safe=""))


class StudyConfig(_CommonConfig):
    title: str = "Rate a drone's flights"
    consent: str = RATING_CONSENT
    tutorial: str = RATING_TUTORIAL
    statements: dict[Key, str] = Field(
        default={
            "goal": "The drone ended where the instruction asked.",
            "path": "The drone took the route that the instruction describes.",
            "efficiency": "The drone got there without needless detours or delay.",
        },
        min_length=1,
        max_length=20,
    )
    scale: tuple[str, str, str, str, str] = (
        "Strongly disagree",
        "Disagree",
        "Neither",
        "Agree",
        "Strongly agree",
    )
    flags: dict[Key, str] = Field(
        default={
            "unclear": "The instruction is unclear.",
            "impossible": "The instruction cannot be followed here.",
        },
        max_length=20,
    )
    camera: bool = False
    """Whether pages also show the onboard camera's view."""
    raters_per_item: PositiveInt = 5
    items_per_rater: PositiveInt = 30
    check_every: int = Field(default=10, ge=0)
    """The number of items for each attention check. 0 disables the checks."""
    failures_allowed: int = Field(default=0, ge=0)
    abandoned_after_minutes: PositiveFloat = 20


class CollectionConfig(_CommonConfig):
    title: str = "Write instructions for a drone"
    consent: str = WRITING_CONSENT
    tutorial: str = WRITING_TUTORIAL
    writers_each: PositiveInt = 3
    routes_per_writer: PositiveInt = 15
    abandoned_after_minutes: PositiveFloat = 30

    @classmethod
    def from_study_config(cls, config: StudyConfig) -> Self:
        return cls(
            **config.model_dump(include=set(cls.model_fields)),
            writers_each=config.raters_per_item,
            routes_per_writer=config.items_per_rater,
        )

    def to_study_config(self) -> StudyConfig:
        """Return the stored form: routes are assigned like flights, with no attention checks."""
        return StudyConfig(
            **self.model_dump(include=set(StudyConfig.model_fields)),
            raters_per_item=self.writers_each,
            items_per_rater=self.routes_per_writer,
            check_every=0,
            camera=True,
        )


def read_config[C: Settings](path: Path | None, defaults: C) -> C:
    """Return `defaults`, with the settings in the YAML file `path` applied if it is given."""
    if path is None:
        return defaults
    changes, locate_field = read_yaml(path, text_keys=TEXT_SETTINGS)
    return validate_input(type(defaults), dict(defaults) | changes, locate_field)
