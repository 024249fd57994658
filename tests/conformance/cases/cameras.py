"""What stands between a camera's frame and a network."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn, randn
from torchvision.transforms import v2
from torchvision.transforms.v2 import functional as T

from casekit import Case, case
from parts import integers, net


def _frame(height: int, width: int) -> Tensor:
    return integers(0, 256, 1, 3, height, width, dtype=torch.uint8)


def _any_frame(model, **fields) -> Case:
    """Larger and smaller than any result."""
    sizes = dict.fromkeys((2, 3), torch.export.Dim.DYNAMIC(max=512))
    return Case(model, (_frame(24, 32),), (sizes,), [(_frame(17, 41),), (_frame(4, 5),)], **fields)


@case
def classification_transforms() -> Case:
    """Resize, crop, scale and normalise an HWC frame, in the order that torchvision recommends."""
    steps = nn.Sequential(
        v2.Resize(10),
        v2.CenterCrop(8),
        v2.ToDtype(torch.float32, scale=True),
        v2.Normalize([0.5, 0.4, 0.3], [0.2, 0.3, 0.4]),
    )
    model = net(lambda self, x: self.steps(x.permute(0, 3, 1, 2)), steps=steps)
    return Case(model, (_frame(24, 32).permute(0, 2, 3, 1).contiguous(),))


@case
def resizes_of_bytes_are_exact() -> Case:
    """Each filter, shrinking a little and a lot, and growing."""

    def model(x: Tensor) -> list[Tensor]:
        return [
            F.interpolate(x, sizes, mode=mode, antialias=smooths, align_corners=aligns)
            for mode in ("bilinear", "bicubic")
            for sizes, smooths, aligns in [((3, 50), True, False), ((31, 9), False, mode == "bicubic")]
        ]

    return Case(model, (_frame(24, 32),))


@case
def colours_of_bytes() -> Case:
    """The transforms that work on each pixel, or on a histogram."""

    def model(x: Tensor) -> list[Tensor]:
        return [
            T.rgb_to_grayscale(x),
            T.adjust_brightness(x, 1.25),
            T.adjust_saturation(x, 0.5),
            T.invert(x),
            T.posterize(x, 3),
            T.solarize(x, 100),
            T.equalize(x),
        ]

    return Case(model, (_frame(18, 20),))


@case
def geometry_of_bytes() -> Case:
    """The transforms that move pixels."""

    def model(x: Tensor) -> list[Tensor]:
        return [
            T.pad(x, [1, 2], fill=114),
            T.pad(x, [2], padding_mode="reflect"),
            T.horizontal_flip(x),
            T.center_crop(x, [12, 4]),
            T.resize(x, [5, 9], T.InterpolationMode.NEAREST_EXACT),
        ]

    return Case(model, (_frame(8, 10),))


@case
def bilinear_resize_of_any_frame() -> Case:
    """From a dynamic size to a fixed one, it is the runtime's own kernel."""
    return _any_frame(
        lambda x: F.interpolate(x.float(), (8, 8), mode="bilinear"), at_most={"GATHER": 0}
    )


@case
def any_frame_is_doubled() -> Case:
    """As in a decoder."""
    return _any_frame(
        lambda x: [F.interpolate(x.float(), scale_factor=2, mode=m) for m in ("nearest", "bilinear")]
    )


@case
def antialiased_resize_of_any_frame() -> Case:
    """The width of the filter follows the size."""

    def model(x: Tensor) -> list[Tensor]:
        return [
            F.interpolate(x.float(), (8, 6), mode="bilinear", antialias=True),
            F.interpolate(x.float(), (7, 9), mode="bicubic", antialias=True),
            F.interpolate(x.float(), (4, 6), mode="bilinear", antialias=True, align_corners=True),
        ]

    return _any_frame(model)


@case
def bytes_of_any_frame_are_resized() -> Case:
    """A byte may be one step from PyTorch's, whose weights are in fixed point."""
    return _any_frame(lambda x: T.resize(x, [8, 8]) / 255, tolerance=1.01 / 255)


@case
def network_for_frames_up_to_full_hd() -> Case:
    """Vulkan computes its images in slabs of channels. large.py runs one at full size."""

    def forward(self, x: Tensor) -> Tensor:
        wide = self.norm(self.first(x)).relu()
        low = self.middle(F.avg_pool2d(wide, 2)) * wide.mean((2, 3), keepdim=True).sigmoid()
        up = F.interpolate(low, wide.shape[2:]) + self.depthwise(F.pad(wide, (1, 1, 1, 1), "reflect"))
        return self.last(torch.cat([up, wide], 1))

    layers = {
        "first": nn.Conv2d(3, 24, 3, padding=1),
        "norm": nn.InstanceNorm2d(24, affine=True),
        "middle": nn.ConvTranspose2d(24, 24, 1),
        "depthwise": nn.Conv2d(24, 24, 3, groups=24),
        "last": nn.Conv2d(48, 2, 3),
    }
    sizes = {2: torch.export.Dim.DYNAMIC(max=1080), 3: torch.export.Dim.DYNAMIC(max=1920)}
    return Case(net(forward, **layers), (randn(1, 3, 8, 10),), (sizes,), [(randn(1, 3, 13, 6),)])
