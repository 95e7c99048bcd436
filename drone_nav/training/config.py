"""Training settings, and their YAML files. The defaults are the `default` preset."""

from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from drone_nav.errors import InputError
from drone_nav.io.text_files import normalize_path
from drone_nav.io.validation import FieldError, Location, Settings, validate_input
from drone_nav.io.yaml_files import parse_yaml, read_yaml
from drone_nav.policies.config import ModelConfig

type PathText = Annotated[str, AfterValidator(normalize_path)]


class SupervisedConfig(Settings):
    """The settings of Stage 1's trainer, and of the parser's."""

    batch: PositiveInt = 12
    """The number of flights in a step."""
    frames: PositiveInt = 4
    """The number of frames sampled from each flight."""
    plan_every: PositiveInt = 2
    """The number of frames between two predictions."""
    texts: int = Field(default=32, ge=0)
    """The number of instructions in each of the parser's steps."""
    primer_steps: int = Field(default=0, ge=0)
    """If not 0, PVN2's sentence encoder trains only on text, for this many steps at the start of a
    run without `start_from`."""
    reading_share: float = Field(default=0.65, ge=0, lt=1)
    """The fraction of Stage 2's process time that trains the parser, if `episodes` has wording
    of its own."""
    reading_rate: PositiveFloat = 3e-3
    """The learning rate of the parser's heads. Its pretrained layers use a tenth of it."""
    word_dropout: float = Field(default=0.01, ge=0, lt=1)
    """It has no effect. The configs of model formats 1 to 3 contain it."""
    learning_rate: PositiveFloat = 4e-3
    weight_decay: NonNegativeFloat = 0.02
    anneal: bool = True
    replay: PositiveInt = 600
    """The capacity of the replay buffer, in flights."""
    reuse: PositiveFloat = 5
    """Oracle flights are added so that a flight is sampled at most this often on average."""
    archive_share: float = Field(default=0.5, ge=0, le=1)
    """The largest fraction of a batch that comes from `recordings` and from flights in AirSim."""
    borrowed: float = Field(default=0.5, ge=0, lt=1)
    """With two domains, the fraction of simulated flights that the real domain's ResNet encodes."""
    real_visitation: NonNegativeFloat = 1.0
    """With two domains, a factor on the visitation loss of real flights."""
    critic: NonNegativeFloat = 1.0
    blur_m: PositiveFloat = 0.09
    """The standard deviation of the target distributions. The other fields are loss weights."""
    visitation: NonNegativeFloat = 0.5
    heading: NonNegativeFloat = 2.0
    object_class: NonNegativeFloat = 2.0
    grounding: NonNegativeFloat = 1.0
    language: NonNegativeFloat = 1.0
    sparsity: NonNegativeFloat = 0.0


class RewardConfig(Settings):
    """The weights of the reward's terms. Distances are in cells."""

    visitation: NonNegativeFloat = 0.3
    exploration: NonNegativeFloat = 1.0
    stop: NonNegativeFloat = 0.5
    goal_unseen: NonNegativeFloat = 3.0
    time: NonNegativeFloat = 0.04
    action_range: NonNegativeFloat = 1.0
    outside: NonNegativeFloat = 2.0
    """For each decision made outside the arena."""
    stop_speed: NonNegativeFloat = 1.0
    """For each m/s at which a leg ends."""
    step_limit: NonNegativeFloat = 3.0


class ControlTrainerConfig(Settings):
    """The settings of Stage 2's trainer."""

    algorithm: Literal["ppo", "dagger", "bc"] = "ppo"
    """With `dagger` Stage 2 only imitates the expert. With `bc` the expert also flies, and no
    flights are sent to Stage 1."""
    warm_start: float = Field(default=0.15, ge=0, le=1)
    """The fraction of the run spent imitating the expert on true distributions, with no vision."""
    imitation: NonNegativeFloat = 4.0
    """The weight of imitation beside PPO."""
    stop_weight: PositiveFloat = 1.0
    """The weight of the expert's stops. With 9 the policy stops where P(stop) exceeds 0.1."""
    flights: PositiveInt = 64
    """The number of flights in an iteration."""
    epochs: PositiveInt = 3
    minibatch: PositiveInt = 256
    imitation_learning_rate: PositiveFloat = 1.5e-3
    learning_rate: PositiveFloat = 3e-4
    anneal: bool = True
    discount: float = Field(default=0.99, gt=0, le=1)
    gae_lambda: float = Field(default=0.9, ge=0, le=1)
    clip: PositiveFloat = 0.1
    largest_advantage: PositiveFloat | None = 1.0
    """The bound on advantages, in standard deviations. Unbounded, the variance of a search's
    return outweighs the imitation loss."""
    entropy: NonNegativeFloat = 0.001
    reward: RewardConfig = RewardConfig()


class TrainConfig(Settings):
    seed: int = Field(default=0, ge=0, lt=2**32)
    minutes: PositiveFloat = 28
    """The duration of the run, unless `steps` is given."""
    steps: PositiveInt | None = None
    """The number of supervised steps."""
    pairs: int | None = Field(default=None, ge=1, le=256)
    """The pairs of trainer processes in each rank. By default its cores and memory decide."""
    in_turns: bool = False
    """Whether the trainers alternate in one process, each using every core."""
    deterministic: bool = False
    """Whether they alternate in a fixed order, so that a seed always gives the same model."""
    steps_per_iteration: PositiveInt = 12
    """When alternating, the supervised steps for each of Stage 2's iterations."""
    checkpoint_s: PositiveFloat = 30
    device: Literal["auto", "cpu", "cuda"] = "auto"
    mixed_precision: bool = True
    """Whether to compute in bfloat16, on a processor that supports it."""
    vehicle: PathText = "builtin"
    randomise: float = Field(default=0.6, ge=0, le=1)
    """The fraction of built-in flights with domain randomisation and sensor noise."""
    start_from: PathText | None = None
    """A model directory, or `shipped`, to initialise from."""
    recordings: PathText | None = None
    """A directory from `drone-nav record`, on which Stage 1 also trains."""
    episodes: PathText | None = None
    """An episode file to train on."""
    episodes_share: float = Field(default=0.5, gt=0, le=1)
    """The fraction of each batch that comes from that file. The rest is generated."""
    model: ModelConfig = ModelConfig()
    supervised: SupervisedConfig = SupervisedConfig()
    control: ControlTrainerConfig = ControlTrainerConfig()

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.deterministic and self.steps is None:
            raise FieldError(
                ("deterministic",), True, "needs `steps`, since wall time is not reproducible"
            )
        if self.model.two_domains and self.supervised.batch < 2:
            raise FieldError(("supervised", "batch"), 1, "two domains need at least 2")
        if self.supervised.primer_steps and self.model.language.grounding == "words":
            value = self.supervised.primer_steps
            raise FieldError(("supervised", "primer_steps"), value, "needs `grounding: sentence`")
        if self.supervised.frames % self.supervised.plan_every:
            value = self.supervised.plan_every
            raise FieldError(("supervised", "plan_every"), value, "must divide supervised.frames")
        return self


def list_presets() -> dict[str, Path]:
    directory = Path(str(files("drone_nav.configs")))
    return {
        path.relative_to(directory).with_suffix("").as_posix(): path
        for path in sorted(directory.rglob("*.yaml"))
    }


def merge_settings(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: merge_settings(base.get(key), value) for key, value in changes.items()}


def _read_config_file(path: Path) -> tuple[Any, Callable[[Location], str]]:
    """Return the settings in `path`, over the preset that it `extends`, and a line locator."""
    data, locate_line = read_yaml(path)
    if (base := data.pop("extends", None)) is None:
        return data, locate_line
    if (name := str(base).casefold()) not in list_presets():
        location = locate_line(("extends",))
        raise InputError(
            f"{location}, field extends = {base!r}: not one of {', '.join(list_presets())}"
        )
    return merge_settings(_read_config_file(list_presets()[name])[0], data), locate_line


def load_config(
    source: TrainConfig | str | Path = "default", overrides: Sequence[str] = ()
) -> TrainConfig:
    """Return `source`, a config, a preset or a YAML file, with `overrides` such as `seed=2`."""
    locate_line: Callable[[Location], str]
    if isinstance(source, TrainConfig):
        data, locate_line = source.model_dump(), lambda _: "the run's config"
    elif (path := list_presets().get(str(source), Path(source))).exists():
        data, locate_line = _read_config_file(path)
    else:
        raise InputError(f"{source}: no such file, and not a preset ({', '.join(list_presets())})")
    overridden = {}
    for override in overrides:
        key, separator, value = override.partition("=")
        if not separator:
            raise InputError(f"argument {override!r}: expected KEY=VALUE")
        change = parse_yaml(value, f"argument {override!r}")
        keys = tuple(key.split("."))
        for part in reversed(keys):
            change = {part: change}
        data, overridden[keys] = merge_settings(data, change), override

    def locate_setting(location: Location) -> str:
        for keys, override in overridden.items():
            if keys[: len(location)] == location[: len(keys)]:
                return f"argument {override!r}"
        return locate_line(location)

    return validate_input(TrainConfig, data, locate_setting)
