"""The header of a model file, a checkpoint or an export."""

from typing import TYPE_CHECKING, Any, Self

from pydantic import model_validator

from drone_nav.assets.catalogue import Catalogue, load_built_in_classes
from drone_nav.assets.stored_catalogue import KindName, StoredClass, decode_class, encode_class
from drone_nav.io.array_files import VersionedHeader
from drone_nav.io.validation import FieldError
from drone_nav.policies.config import ModelConfig
from drone_nav.task.lakes import LAKE

if TYPE_CHECKING:
    from drone_nav.policies.network import Navigator

MODEL_FORMAT = 4


class ModelMetadata(VersionedHeader):
    """The vocabulary and the landmark classes that size a model's weights."""

    format: int = MODEL_FORMAT
    words: list[str] = []  # noqa: RUF012
    """The vocabulary of PVN2's sentence encoder or, before format 4, of the stored reader."""
    pieces: str = ""
    """Before format 4, the stored reader's sub-word pieces, separated by spaces."""
    kinds: list[str]
    landmarks: dict[KindName, StoredClass] = {}  # noqa: RUF012
    """The definitions of the custom classes among `kinds`."""

    @model_validator(mode="after")
    def _check_kinds(self) -> Self:
        for index, kind in enumerate(self.kinds):
            if kind not in (LAKE, *load_built_in_classes(), *self.landmarks):
                raise FieldError(("kinds", index), kind, "unknown landmark kind")
        return self

    @staticmethod
    def from_catalogue(kinds: list[str], catalogue: Catalogue, words: list[str]) -> ModelMetadata:
        landmarks = {kind: encode_class(entry) for kind, entry in catalogue.custom.items()}
        return ModelMetadata(words=words, kinds=kinds, landmarks=landmarks)

    def get_model_fields(self) -> dict[str, Any]:
        """Return the arguments that give another header of the newest format the same model."""
        return {"words": self.words, "kinds": self.kinds, "landmarks": self.landmarks}

    def create_catalogue(self) -> Catalogue:
        return Catalogue({kind: decode_class(entry) for kind, entry in self.landmarks.items()})

    def create_network(self, config: ModelConfig) -> Navigator[Any]:
        """Return an untrained network of the class that `config.language.grounding` selects."""
        from drone_nav.policies.default.network import DefaultNavigator
        from drone_nav.policies.pvn2.network import Pvn2Navigator

        metadata = ModelMetadata(**self.get_model_fields())
        if config.language.grounding == "sentence":
            return Pvn2Navigator(config, metadata)
        return DefaultNavigator(config, metadata)


class ModelCard(ModelMetadata):
    config: ModelConfig
    training: dict[str, Any] = {}  # noqa: RUF012
    """The command, seed and settings of the run that trained it."""
