"""`check` must pass what is right, and fail what is wrong."""

from dataclasses import dataclass

import pytest
import torch
from torch.export import Dim

import graftc
from models import Function, Pair, Total, layers

NAN, INF = float("nan"), float("inf")


def test_the_right_model_passes_and_another_fails(dense, file):
    dense.save(file)
    model, x = layers(), torch.randn(3, 64)
    assert graftc.check(file, model, (x.numpy(),)) < 1e-5
    model[2].bias.data[7] += 0.01
    with pytest.raises(graftc.Mismatch, match=r"output of .* differs in 3 of 96.* At \[\d, 7\]"):
        graftc.check(file, model, (x,))


def test_quantised_weights_need_a_tolerance(dense):
    dense.save("model.gvk", weights="int8")
    model, x = layers(), torch.randn(3, 64)
    error = graftc.check("model.gvk", model, (x,), tolerance=0.05)
    assert error > 1e-4
    for tolerance in (None, 0.99 * error):
        with pytest.raises(graftc.Mismatch):
            graftc.check("model.gvk", model, (x,), tolerance=tolerance)


def test_special_values_masks_and_small_outputs():
    x = torch.tensor([NAN, INF, -1e9, 1.0])
    graftc.convert(Function(torch.clone), (x,)).save("model.gvk")
    assert graftc.check("model.gvk", torch.clone, (x,)) == 0
    for position, wrong in enumerate([0, -INF, NAN, 1.1]):
        other = x.clone()
        other[position] = wrong
        with pytest.raises(graftc.Mismatch, match=rf"1 of 4 elements. At \[{position}\]"):
            graftc.check("model.gvk", lambda _, other=other: other, (x,), tolerance=0.05)
    with pytest.raises(graftc.Mismatch):
        graftc.check("model.gvk", torch.neg, (torch.full((4,), 1e-5),))


def test_integers_shapes_and_counts_must_match(pair):
    pair.save("model.gvk")
    inputs = torch.randn(3, 3), torch.arange(6) + 2**60
    graftc.check("model.gvk", Pair(), inputs)
    for change, cause in [
        ({"next": inputs[1]}, "output_next .* differs in 6 of 6"),
        ({"large": torch.ones(1, 6, dtype=torch.bool)}, r"PyTorch gives bool\[1, 6\]"),
        ({"more": torch.ones(1)}, "the model 4 tensors"),
    ]:
        with pytest.raises(graftc.Mismatch, match=cause):
            graftc.check("model.gvk", lambda *x, c=change: Pair()(*x) | c, inputs, tolerance=9)


def test_state_is_compared_and_the_model_is_left_alone(total, file):
    total.save(file, state_as_io=file.endswith((".tflite", ".circle")))
    model, x = Total(), torch.ones(3)
    graftc.check(file, model, (x,), calls=3)
    assert model.total.tolist() == [1, 2, 3]

    class Forgetful(Total):
        def forward(self, x):
            return (self.total + x) * 2

    with pytest.raises(graftc.Mismatch, match="in call 2"):
        graftc.check(file, Forgetful(), (x,), calls=2)


@dataclass
class Box:
    corner: torch.Tensor


def test_nested_inputs_and_outputs():
    class Model(torch.nn.Module):
        def forward(self, batch, power, count, box, *, Bias, scale):
            y = (batch["b"] - batch["a"][0]) ** power * scale + Bias - box.corner
            return {"all": [y, None, (y * count,)], "power": power}

    torch.export.register_dataclass(Box, serialized_type_name="tests.Box")
    a, b, bias, scale, corner = torch.randn(5, 3).unbind()
    args = {"b": b, "a": [a]}, 2, 5, Box(corner)
    graftc.convert(Model(), args, {"Bias": bias, "scale": scale}).save("model.gvk")
    graftc.check("model.gvk", Model(), ({"a": [a], "b": b}, *args[1:]), {"scale": a, "Bias": b})


def test_a_dynamic_integer_is_an_input():
    class Model(torch.nn.Module):
        def forward(self, x, offset, count=3):
            return x * count + offset

    x = torch.randn(2)
    graftc.convert(Model(), (x, 2, 3), None, (None, None, Dim.DYNAMIC)).save("model.gvk")
    graftc.check("model.gvk", Model(), (x, 2), {"count": 7})
    with pytest.raises(graftc.Refusal, match="by name"):
        graftc.check("model.gvk", Model(), (x, 2, 7))
    graftc.convert(Model(), (x, 2), None, (None, Dim.DYNAMIC)).save("model.gvk")
    graftc.check("model.gvk", Model(), (x, 7))


def test_a_written_input_is_compared_and_left_alone():
    model, x = Function(lambda x: x.add_(1) * 2), torch.zeros(3)
    graftc.convert(model, (x.clone(),)).save("model.gvk")
    graftc.check("model.gvk", model, (x,))
    assert not x.any()
    with pytest.raises(graftc.Mismatch, match="x_after"):
        graftc.check("model.gvk", lambda x: (x + 1) * 2, (x,))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.complex64])
@pytest.mark.parametrize("file", ["model.gvk", "model.tflite"])
def test_other_dtypes(dtype, file):
    model, x = Function(lambda x: x * x + 1), torch.randn(4, dtype=dtype)
    graftc.convert(model, (x,)).save(file)
    graftc.check(file, model, (x,))
    with pytest.raises(graftc.Mismatch):
        graftc.check(file, lambda x: x * x, (x,))


def test_channels_last_and_a_computed_weight():
    model, x = torch.nn.Conv2d(3, 3, 1), torch.randn(1, 3, 3, 3)
    exported = torch.export.export(model, (x,))
    graftc.convert(exported).save("model.tflite", channels_last_io=True)
    for reference in (exported, torch.nn.utils.weight_norm(model)):
        graftc.check("model.tflite", reference, (x,), channels_last_io=True)
    with pytest.raises(graftc.Mismatch):
        graftc.check("model.tflite", model, (x,))
