"""Complex tensors, which graft reads as pairs of reals."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn, rand, randn, tensor

from casekit import TARGETS, Case, case
from parts import net, size

aten = torch.ops.aten
NO_DOUBLES = ("circle", "tflite")


def numbers(*shape: int) -> Tensor:
    return randn(shape, dtype=torch.complex64)


@case
def rotary_embedding() -> Case:
    """Pairs of channels are turned by a product with a buffer, at any length."""

    def forward(self, x):
        pairs = torch.view_as_complex(x.unflatten(-1, (4, 2)))
        return torch.view_as_real(pairs * self.turns[: x.size(1), None]).flatten(-2)

    model = net(forward, turns=torch.polar(torch.ones(16, 4), randn(16, 4)))
    return Case(model, (randn(2, 6, 3, 8),), ({1: size("length", max=15)},), [(randn(2, 9, 3, 8),)])


@case
def weights_and_literals() -> Case:
    """A parameter, a buffer with strides and an offset, a constant, and Python's numbers."""

    def forward(self, x):
        z = (x * self.gain + self.shift) * tensor([1j, 2, 3 - 1j])
        return z, 2j - z, (1 + 2j) / z, torch.full_like(z, 3 - 4j) + torch.ones_like(z), x * 1j

    shift = numbers(4, 5).T[1:3, 1:]
    return Case(net(forward, gain=nn.Parameter(numbers(3)), shift=shift), (randn(2, 3),))


@case
def parts_and_casts() -> Case:
    """Into complex numbers and out of them."""
    return Case(
        lambda z, x, y: [
            *(z.real, z.imag, z.abs(), z.angle(), z.conj().imag * 1, z.conj().resolve_conj()),
            *(torch.complex(x, y), torch.polar(x, y), x.to(torch.complex64), z.conj_physical()),
            *(z.float(), (z * (x > 0)).bool(), z.view(torch.float32), x.view(torch.complex64)),
            *(aten._conj_physical(z), aten._neg_view(x) * 1),
        ],
        (numbers(3, 4), randn(3, 4), randn(4)),
    )


@case
def arithmetic() -> Case:
    """Operands broadcast, and real ones are promoted."""
    return Case(
        lambda z, w, x: [
            *(z + w, z - x, x - w, z * w, x * w, z / w, z / x, x / w, -z, z * x.int()),
            *(torch.add(z, w, alpha=2j), torch.sub(w, x, alpha=3), torch.lerp(z, w, 0.3)),
            *(torch.addcmul(z, w, z, value=1j), torch.addcdiv(z, z, w), z.reciprocal(), z.sgn()),
            *(z**2, z**-3, z**0, z**0.5, z**1.7, z**w, 2**z, z**x, z.square()),
        ],
        (numbers(3, 4), numbers(4), randn(3, 1)),
    )


@case
def functions() -> Case:
    """In all four quadrants."""
    names = "exp exp2 expm1 log log2 log10 log1p sqrt rsqrt sigmoid sin cos tan sinh cosh tanh"
    names += " asin acos atan asinh acosh atanh"
    return Case(lambda z: [getattr(torch, name)(z) for name in names.split()], (numbers(24),))


@case
def sizes_far_from_one() -> Case:
    """No square overflows or vanishes on the way, and zero has a root, a sign and powers."""
    scales = tensor([1e-30, 1e-20, 1, 1e20, 1e30])

    def model(z: Tensor, w: Tensor, zero: Tensor) -> list[Tensor]:
        powers = [zero**0, zero**1.5, zero**zero]
        roots = z.sqrt() / scales.sqrt()
        return [z.abs() / scales, z / w, roots, z.sgn(), zero.sqrt(), zero.sgn(), *powers]

    return Case(model, (numbers(5) * scales, numbers(5) * scales, numbers(2) * 0))


@case
def real_numbers_on_a_branch_cut() -> Case:
    """The root of a negative number points up, however it became negative."""

    def model(x: Tensor) -> list[Tensor]:
        z = x.to(torch.complex64)
        return [(1 - z * z).sqrt(), (z * -1).sqrt(), (z - 9).log()]

    return Case(model, (tensor([0.5, 2, 3]),))


@case
def comparisons() -> Case:
    """Either part can tell two numbers apart."""
    z = tensor([1 + 2j, 1 + 3j, 2j, 1, 0, complex(1, torch.inf), complex(torch.nan, 1)])
    return Case(
        lambda z, w: [
            *(z == w, z != w, z == 1, z != 2j, z.isnan(), z.isinf(), z.isfinite(), z.isreal()),
            *(torch.isclose(z[:5], w[:5] + 1e-7j), z[:5].count_nonzero(), z[:5].logical_not()),
        ],
        (z, torch.full_like(z, 1 + 2j)),
    )


@case
def sums_and_norms() -> Case:
    """The last axis of the tensor is not that of its pairs."""
    return Case(
        lambda z: [
            *(z.sum(), z.sum(-1), z.mean((0, -1), keepdim=True), z.cumsum(-1), z.diff(dim=1)),
            *(z.prod(-1), z[0].prod(), z.cumprod(-1), z[0].trace(), z.var(-1), *torch.std_mean(z, 1)),
            *(torch.linalg.vector_norm(z, 1, -1), torch.linalg.matrix_norm(z), F.normalize(z)),
        ],
        (numbers(2, 3, 5),),
    )


@case
def products() -> Case:
    """Some conjugate a factor, and some add a tensor."""
    return Case(
        lambda a, b, v: [
            *(a @ b, a @ a.mH, v @ b, a @ v, torch.dot(v, b[:, 0]), torch.vdot(v, b[:, 0])),
            *(torch.outer(v, v), torch.linalg.vecdot(a, v), F.linear(a, b.T, b[0])),
            torch.addmm(b[1], a[0], b, alpha=2, beta=-1),
            torch.einsum("bij,jk,j->bki", a, b, v),
            F.conv1d(a, a[:, :, :2], v[:2]),
        ],
        (numbers(2, 3, 4), numbers(4, 5), numbers(4)),
    )


@case
def movement() -> Case:
    """An axis of 2 must not be taken for that of the parts."""
    return Case(
        lambda z, x: [
            *(z.permute(2, 0, 1), z.flatten(), z.reshape(-1, 3), z[..., 1], z[:, 1::2], z.mT),
            *(z.unsqueeze(-1).expand(-1, -1, -1, 3), *z.unbind(-1), *z.split(2, 1), z.unfold(1, 2, 1)),
            *(torch.cat([z, x], -1), torch.stack([z, z * 2], -1), z.flip(-1), z.roll(1, -2)),
            *(z.repeat(1, 2, 2), z.tril(), z.diagonal(0, 0, 1), torch.diag_embed(z[0])),
            *(F.pad(z, (1, 2), value=3), F.pad(z, (1, 1), "reflect"), (z * z).mT[1:].conj() + 1),
            *(*torch.broadcast_tensors(x[0], z[:, :1]), F.dropout(z * 2, training=False)),
        ],
        (numbers(4, 3, 2), randn(4, 3, 2)),
    )


@case
def indexing() -> Case:
    """What is written may be real, or a number."""

    def model(z: Tensor, i: Tensor, x: Tensor) -> list[Tensor]:
        grid = i.expand(3, 2)
        written = z.clone()
        written[x > 0] = 2j
        written[i, i] = z[0, :2]
        return [
            *(z[i], z[:, i], z[i, i], z.gather(-1, grid), z.index_select(-1, i), written),
            *(z.scatter(-1, grid, z), z.scatter_add(1, grid, z), z.index_fill(-1, i, 1 - 1j)),
            *(torch.where(x > 0, z, x), torch.where(x > 0, 1j, z), z.masked_fill(x > 0, 5)),
        ]

    return Case(model, (numbers(3, 4), tensor([2, 0]), randn(3, 4)))


@case
def writes_through_views() -> Case:
    """The parts, the pairs and the conjugate all share the memory of the tensor."""

    def model(x: Tensor, w: Tensor) -> list[Tensor]:
        pairs = x.clone()
        z = torch.view_as_complex(pairs)
        mirrored = z.conj()
        z.real.mul_(2)
        z.imag[1:].add_(1)
        z[:, 1] *= w[:3]
        z.T[2] = 1j
        mirrored.add_(w)
        torch.view_as_real(z)[0, 0, 1] = 7
        return [pairs, z * 1, mirrored * 1]

    return Case(model, (randn(3, 4, 2), numbers(4)))


@case
def copies_that_look_like_views() -> Case:
    """A write to a resolved conjugate or to a cast stays there."""

    def model(z: Tensor, x: Tensor) -> list[Tensor]:
        z, x = z.T * 2, x * 2
        copies = [z.conj().resolve_conj(), z.conj().imag.resolve_neg(), x.to(z.dtype), z.float()]
        for copy in copies:
            copy.add_(1)
        z.resolve_conj().mul_(1j)
        z.conj().real.resolve_neg().add_(3)
        z.mH[1].sub_(2j)
        z.conj().imag.add_(5)
        return [z, x, *copies]

    return Case(model, (numbers(2, 3), randn(3)), forms=["plain"])


@case
def written_buffer() -> Case:
    """An oscillator keeps its phase between runs."""

    def forward(self, step):
        self.phasor.mul_(torch.exp(1j * step))
        return self.phasor.imag * 2

    return Case(net(forward, phasor=numbers(4)), (rand(4),), may_refuse=("circle", "tflite"))


@case
def through_a_branch() -> Case:
    """Operands and results of `cond` are pairs too."""
    return Case(
        lambda z, x: torch.cond(x.sum() > 0, lambda z: z * z, lambda z: z.exp(), (z * x,)).sum(-1),
        (numbers(3, 2), rand(2)),
        more_inputs=[(numbers(3, 2), -rand(2))],
    )


@case
def double_precision() -> Case:
    """complex128 is pairs of float64."""
    return Case(
        lambda z, w: ((z * w + 0.1j).exp() / z, z.to(torch.complex64)),
        (randn(5, dtype=torch.complex128), numbers(5)),
        tolerance=1e-7,
        may_refuse=NO_DOUBLES,
    )


@case
def not_computed_on_the_pairs() -> Case:
    """Each of these has a converter for real tensors, which would be wrong for the parts."""
    return Case(
        lambda z, i: (z.scatter(0, i, z, reduce="multiply"), z.index_add(0, i, z, alpha=1j)),
        (numbers(2), tensor([1, 0])),
        may_refuse=TARGETS,
        forms=["plain"],
    )
