"""What wheel.sh runs in an environment that pip has installed the package into."""

import importlib.util
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np

import graftc

FORMATS = (".gvk", ".tflite", ".circle")


def alone(digits: str) -> None:
    """With only NumPy and no Vulkan driver, it converts, and says what a file needs to run."""
    assert not importlib.util.find_spec("torch")
    assert Path(sys.prefix) in Path(graftc.__file__).parents
    assert subprocess.check_output(["graftc", "--version"], text=True).split() == [
        "graftc",
        version("graftc"),
    ]
    program = graftc.convert(f"{digits}/digits.pt2")
    assert program(np.load(f"{digits}/sample.npy")).shape[-1] == 10
    for ending, cure in zip(FORMATS, ("mesa-vulkan-drivers", "ai-edge-litert", "onert==")):
        program.save(f"digits{ending}")
        try:
            graftc.load(f"digits{ending}")
        except graftc.Refusal as refusal:
            assert cure in str(refusal), refusal
        else:
            raise AssertionError(f"a {ending} loaded without its runtime")


def resnet() -> None:
    """A pretrained ResNet gives PyTorch's results in each format."""
    import timm
    import torch

    assert Path(sys.prefix) in Path(graftc.__file__).parents
    torch.manual_seed(0)
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    program = graftc.convert(model, (torch.randn(1, 3, 224, 224),))
    x = torch.randn(1, 3, 224, 224)
    for file in (f"resnet{ending}" for ending in FORMATS):
        program.save(file)
        (y,) = graftc.load(file)(x.numpy())
        torch.testing.assert_close(torch.from_numpy(y), model(x), rtol=1e-4, atol=1e-4)
        print(f"{file}: the largest error is {graftc.check(file, model, (x,)):.1e}")


if __name__ == "__main__":
    {"alone": alone, "resnet": resnet}[sys.argv[1]](*sys.argv[2:])
