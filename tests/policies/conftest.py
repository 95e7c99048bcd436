import pytest
import torch

from drone_nav.policies.metadata import ModelMetadata
from drone_nav.training.config import load_config


@pytest.fixture(scope="session")
def create_network():
    """Return a function that creates an untrained network from a preset and overrides."""

    def create(preset, *overrides):
        torch.manual_seed(0)
        metadata = ModelMetadata(kinds=["Banana", "Gorilla"], words=["go", "to", "the", "banana"])
        return metadata.create_network(load_config(preset, overrides).model).eval()

    return create


@pytest.fixture(scope="session")
def small_pvn2(create_network):
    overrides = ["model.two_domains=true", "model.resnet.blocks=[{width: 32, stride: 4}]"]
    overrides += [f"model.lingunet.{prefix}widths=[2, 8]" for prefix in ("", "text_", "up_")]
    return create_network("paper", *overrides)
