import pytest
import torch
from torch.nn import functional

from drone_nav.planning.lingunet import UpsamplingConv


@pytest.mark.parametrize("size", [2, 3, 6])
def test_upsampling_convolution_and_its_gradient_equal_torchs(size):
    torch.manual_seed(size)
    features, layer = torch.randn(2, 5, size, size, requires_grad=True), UpsamplingConv(5, 3, 3)
    upsampled = functional.interpolate(features, scale_factor=2)
    outputs = layer(features), functional.conv2d(upsampled, layer.weight, layer.bias, padding=1)
    output_gradient = torch.randn_like(outputs[0])
    gradients = (torch.autograd.grad(output, features, output_gradient) for output in outputs)
    torch.testing.assert_close(*outputs, atol=1e-4, rtol=0)
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)
