"""torchvision's operators: suppression, regions of interest and deformable convolutions."""

import torch
from torch import Tensor, nn, rand, randn, tensor
from torchvision import ops

from casekit import Case, case
from parts import integers, net, size, weight


def boxes(count: int, spread: float = 10) -> Tensor:
    corners = rand(count, 2) * spread
    return torch.cat([corners, corners + 5 + rand(count, 2) * 5], 1)


def chain(count: int) -> tuple[Tensor, Tensor]:
    """Each box overlaps only its neighbors, so whether it is kept depends on all before it."""
    left = torch.arange(count)[:, None] * tensor([4.0, 0])
    return torch.cat([left, left + 10], 1), -torch.arange(count).float()


REGIONS = tensor(
    [
        [0, 1.2, 2.3, 8.1, 6.9],
        [1, 0, 0, 11, 9],
        [1, -4.2, -3.1, 3.3, 2.4],  # partly outside
        [0, 7.3, 5.1, 19.4, 17.2],
        [0, 30, 30, 40, 41],  # wholly outside
        [1, 3.2, 3.3, 3.4, 3.6],  # within a pixel
        [0, 6.5, 5.5, 2.5, 1.5],  # inside out
        [1, -90.3, -70.1, 120.2, 95.3],
    ]
)


@case
def nms_as_a_mask() -> Case:
    """The kept positions serve as indices."""

    def forward(found, scores):
        return torch.zeros_like(scores).index_fill(0, ops.nms(found, scores, 0.3), 1)

    return Case(forward, (boxes(12), rand(12)), more_inputs=[(boxes(1).repeat(12, 1), rand(12))])


@case
def nms_is_greedy() -> Case:
    """A suppressed box suppresses nothing, along a chain that runs through several blocks."""
    others = [(boxes(150, 40), rand(150)), (boxes(150, 40), integers(0, 3, 150).float())]
    return Case(lambda b, s: ops.nms(b, s, 0.3), chain(150), more_inputs=others, padded={0: 150})


@case
def nms_at_its_threshold() -> Case:
    """An overlap of 1/2 is not above 0.5, but the float32 for 3/10 is above 0.3. Empty boxes stay."""
    found = tensor([[0, 0, 10, 1], [0, 0, 5, 1], [7, 0, 10, 1], [2, 2, 2, 2], [2, 2, 2, 2.0]])

    def forward(b, s):
        return ops.nms(b, s, 0.5), ops.nms(b, s, 0.3)

    return Case(forward, (found, -torch.arange(5.0)), padded={0: 5, 1: 5})


@case
def batched_nms() -> Case:
    """Boxes of different classes leave each other alone."""

    def forward(found, scores, labels):
        keep = ops.batched_nms(found, scores, labels, 0.2)[:10]
        return found[keep], labels[keep]

    return Case(forward, (boxes(30), rand(30), integers(0, 3, 30)), padded={0: 10, 1: 10})


@case
def nms_after_a_threshold() -> Case:
    """Many boxes pass, or one, or none."""

    def forward(found, scores):
        found, scores = found[scores > 0.5], scores[scores > 0.5]
        keep = ops.nms(found, scores, 0.4)
        return torch.cat([found, scores[:, None]], 1)[keep][:8], keep[:2]

    others = [(boxes(20), torch.eye(20)[7]), (boxes(20), torch.zeros(20))]
    return Case(forward, (boxes(20), rand(20)), more_inputs=others, padded={0: 8, 1: 2})


@case
def nms_of_a_dynamic_number() -> Case:
    """The Dim's max is the bound."""
    count = {0: size("count", max=24)}
    others = [(boxes(3), rand(3)), chain(24)]
    return Case(lambda b, s: b[ops.nms(b, s, 0.3)].cumsum(0).sum(0), (boxes(12), rand(12)), (count, count), others)


@case
def roi_align() -> Case:
    """A fixed number of samples, with and without the shift by half a pixel."""

    def forward(x, regions):
        return ops.roi_align(x, regions, 3, 1.0, 2), ops.roi_align(x, regions, (2, 4), 0.5, 3, aligned=True)

    return Case(forward, (randn(2, 3, 9, 11), REGIONS))


@case
def roi_align_with_adaptive_sampling() -> Case:
    """A bin has as many samples as it is pixels long."""

    def forward(x, regions):
        return ops.roi_align(x, regions, (3, 2)), ops.roi_align(x, regions, 2, 0.7, aligned=True)

    return Case(forward, (randn(2, 3, 9, 11), REGIONS))


@case
def roi_pool() -> Case:
    """The largest of whole pixels."""

    def forward(x, regions):
        return ops.roi_pool(x, regions, (3, 2)), ops.roi_pool(x, regions, 1, 0.5)

    return Case(forward, (randn(2, 3, 9, 11), REGIONS))


@case
def position_sensitive_pools() -> Case:
    """Each bin has channels of its own."""

    def forward(x, regions):
        fixed = ops.ps_roi_align(x, regions, (2, 3), 0.5, 2)
        return fixed, ops.ps_roi_align(x, regions, (2, 3)), ops.ps_roi_pool(x, regions, (3, 2))

    return Case(forward, (randn(2, 12, 9, 11), REGIONS))


@case
def regions_of_dynamic_sizes() -> Case:
    """The images and the number of regions change."""

    def forward(x, regions):
        return ops.roi_align(x, regions, 2, 1.0, 2), ops.roi_align(x, regions, 2), ops.roi_pool(x, regions, 2)

    dynamic = ({0: size("batch"), 2: size("height", max=16), 3: size("width", max=16)}, {0: size("regions")})
    return Case(forward, (randn(2, 3, 9, 11), REGIONS), dynamic, [(randn(3, 3, 5, 14), REGIONS[:3])])


@case
def second_stage() -> Case:
    """The regions are what suppression has kept."""

    def forward(m, x, found, scores):
        kept = found[ops.nms(found, scores, 0.3)[:6]]
        return m.head(ops.roi_align(x, [kept], 2, 0.5, 2) + ops.roi_align(x, [kept], 2, 0.5))

    model = net(forward, head=nn.Sequential(nn.Flatten(), nn.Linear(12, 4)))
    others = [(randn(1, 3, 9, 11), boxes(12, 1), rand(12))]
    return Case(model, (randn(1, 3, 9, 11), boxes(12), rand(12)), more_inputs=others, padded={0: 6})


@case
def deformable_convolution() -> Case:
    """Offsets reach far outside the image."""
    model = net(lambda m, x, offsets: ops.deform_conv2d(x, offsets, m.w), w=weight(3, 2, 2, 2))
    return Case(model, (randn(1, 2, 5, 5), 3 * randn(1, 8, 4, 4)))


@case
def modulated_deformable_convolution() -> Case:
    """With a mask, groups, offset groups, strides, padding and dilation, at dynamic sizes."""
    layer = ops.DeformConv2d(6, 4, (3, 2), stride=(2, 1), padding=(1, 2), dilation=(1, 2), groups=2)
    moves = nn.Conv2d(6, 54, (3, 2), stride=(2, 1), padding=(1, 2), dilation=(1, 2))

    def forward(m, x):
        offsets, mask = m.moves(x).split([36, 18], 1)
        return m.layer(x, 3 * offsets, mask.sigmoid())

    dynamic = (dict.fromkeys((0, 2, 3), torch.export.Dim.DYNAMIC),)
    return Case(net(forward, layer=layer, moves=moves), (randn(2, 6, 7, 5),), dynamic, [(randn(3, 6, 6, 8),)])
