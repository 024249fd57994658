"""`torch.fft`, short-time transforms and windows."""

import torch
from torch import Tensor, fft, rand, randn

from casekit import Case, case
from parts import net, size

aten = torch.ops.aten
ANY = torch.export.Dim.DYNAMIC


def numbers(*shape: int) -> Tensor:
    return randn(shape, dtype=torch.complex64)


def resolved(*results: Tensor) -> list[Tensor]:
    """A lazily conjugated tensor has no NumPy array."""
    return [result.resolve_conj() for result in results]


@case
def along_one_axis() -> Case:
    """Even and odd lengths, cut and filled up, with each norm."""
    return Case(
        lambda x, z: resolved(
            *(fft.fft(x), fft.fft(z, 9, 0, "ortho"), fft.ifft(z, 3), fft.ifft(x, norm="forward")),
            *(fft.rfft(x), fft.rfft(x, 7, 0, "forward"), fft.ihfft(x), fft.ihfft(x, 5, norm="ortho")),
            *(fft.irfft(z), fft.irfft(z, 5), fft.irfft(z, 12, 0), fft.irfft(x, norm="ortho")),
            *(fft.hfft(z), fft.hfft(z, 7, 0, "forward"), fft.fft(z, 1), fft.rfft((9 * x).int())),
        ),
        (randn(3, 6), numbers(4, 5)),
    )


@case
def along_several_axes() -> Case:
    """The last of the listed axes is the one that is halved."""
    return Case(
        lambda x, z: resolved(
            *(fft.fft2(z), fft.ifft2(z, (2, 7)), fft.rfft2(x, dim=(2, 0)), fft.irfft2(z, (5, 5))),
            *(fft.hfft2(z, norm="ortho"), fft.ihfft2(x), fft.fftn(x), fft.ifftn(z, (-1, 3))),
            *(fft.rfftn(x, norm="forward"), fft.irfftn(z, dim=(2, 0, 1)), fft.hfftn(z, (4, 4, 3))),
            fft.ihfftn(x, (6,), (1,)),
        ),
        (randn(3, 4, 5), numbers(3, 4, 5)),
    )


@case
def shifts_and_frequencies() -> Case:
    """For an odd length the two shifts differ."""
    return Case(
        lambda x, z: [
            *(fft.fftshift(x), fft.ifftshift(x, 1), fft.fftshift(z, (-1,)), fft.ifftshift(z)),
            *(x * fft.fftfreq(5, 0.1), x[:, :4] * fft.fftfreq(4), x[:, :3] * fft.rfftfreq(5, 2)),
        ],
        (randn(2, 5), numbers(3, 5)),
    )


@case
def windows() -> Case:
    """Periodic, symmetric, and of one sample."""
    makers = (torch.bartlett_window, torch.blackman_window, torch.kaiser_window)
    return Case(
        lambda x: [
            *(x * make(n, periodic) for make in makers for n in (7, 1) for periodic in (True, False)),
            x * torch.kaiser_window(7, False, 3.5),
        ],
        (randn(7),),
    )


@case
def in_stages() -> Case:
    """Lengths with small factors, among them an even one that has an odd factor left over."""
    return Case(
        lambda x, z: [
            *(fft.rfft(x), fft.rfft(x, 2048), fft.fft(z), fft.ifft(z, 67 * 71, 0, "ortho")),
            *(fft.irfft(z, norm="ortho"), fft.hfft(z, 375, 0)),
        ],
        (randn(2, 1470), numbers(201, 2)),
        max_bytes=1_000_000,
    )


@case
def prime_lengths() -> Case:
    """They go by way of a convolution."""
    return Case(
        lambda x, z: [fft.rfft(x), fft.ifft(z, norm="ortho"), fft.irfft(z, 2 * 131, norm="ortho")],
        (randn(2, 1009), numbers(3, 131)),
        max_bytes=1_000_000,
    )


@case
def phases_of_real_frequencies() -> Case:
    """Frequencies 0 and n / 2 of a real signal have the angle 0 or π, and never -π."""
    return Case(
        lambda x: [fft.rfft(x, n)[:, :: n // 2].angle() for n in (16, 1470, 2 * 131)],
        (randn(12, 1470),),
    )


@case
def long_signal() -> Case:
    """A matrix for 2^17 samples would take 69 GB."""
    return Case(lambda x: fft.rfft(x), (randn(2**17),), tolerance=2e-6, max_bytes=250_000)


@case
def long_prime() -> Case:
    """The squares of these positions fit neither a float nor an int32."""
    return Case(lambda x: fft.rfft(x), (randn(70_001),), tolerance=2e-6, max_bytes=1_000_000)


@case
def dynamic_length() -> Case:
    """One file serves short and long signals, of any length."""
    return Case(
        lambda x: (fft.rfft(x), fft.irfft(fft.rfft(x, 64) * 1j)),
        (randn(2, 100),),
        ({0: ANY, 1: ANY},),
        [(randn(3, 65),), (randn(2, 1031),)],
    )


@case
def convolution_of_a_dynamic_length() -> Case:
    """A long convolution, as state-space models do it."""

    def model(x: Tensor, kernel: Tensor) -> Tensor:
        n = 2 * x.size(-1)
        return fft.irfft(fft.rfft(x, n) * fft.rfft(kernel, n), n)[..., : x.size(-1)]

    length = size("length", max=300)
    more = [(randn(2, 2), randn(2)), (randn(2, 300), randn(300))]
    return Case(model, (randn(2, 9), randn(9)), ({1: length}, {0: length}), more)


@case
def mixing_of_few_tokens() -> Case:
    """A dynamic length with a small bound needs just one matrix."""
    return Case(
        lambda x: fft.fftn(x, dim=(1, 2), norm="ortho").real,
        (randn(2, 7, 8),),
        ({1: size("length", max=64)},),
        [(randn(2, 64, 8),)],
    )


@case
def spectrograms() -> Case:
    """Every argument of `stft`."""

    def model(x: Tensor, z: Tensor, w: Tensor) -> list[Tensor]:
        def stft(*given, **named) -> Tensor:
            return torch.stft(*given, **named, return_complex=True)

        return [
            stft(x, 16, window=torch.hann_window(16)).abs() ** 2,
            stft(x[0], 15, 4, 10, w, pad_mode="constant", normalized=True),
            stft(x, 12, 14, 9, center=False, onesided=False),
            stft(x, 14, 6, 10, w, center=False, align_to_window=True),
            stft(z, 10, 10, window=w, pad_mode="circular"),
            stft(x, 10, 5, window=w * z[:10]),
            torch.stft(x, 8, 3, return_complex=False),
            aten.stft.center(x, 10, 4, 10, w, return_complex=True),
            aten.stft.center(x, 10, 4, 10, w, True, "replicate", return_complex=True),
        ]

    return Case(model, (randn(2, 50), numbers(40), rand(10)))


@case
def signals_from_spectra() -> Case:
    """Every argument of `istft`."""
    return Case(
        lambda z, w: [
            torch.istft(z, 8, window=torch.hann_window(8)),
            torch.istft(z[0], 9, 3, 5, w, normalized=True, length=14),
            torch.istft(z, 8, 3, length=30),
            torch.istft(z, 5, 2, window=w, center=False, onesided=False),
            torch.istft(z, 5, 5, window=w * (1 + 2j), return_complex=True),
        ],
        (numbers(2, 5, 7), rand(5) + 0.5),
    )


@case
def noise_suppression_of_any_signal() -> Case:
    """There and back, with a dynamic batch and length."""

    def forward(self, x):
        spectrum = torch.stft(x, 8, 3, window=self.window, return_complex=True)
        return torch.istft(spectrum * spectrum.abs().sigmoid(), 8, 3, window=self.window)

    model = net(forward, window=torch.hann_window(8))
    return Case(model, (randn(2, 64),), ({0: ANY, 1: ANY},), [(randn(3, 41),), (randn(2, 9),)])


@case
def vocoder_head() -> Case:
    """Magnitudes and phases of any number of frames become a signal of a fixed length."""
    frames = {2: ANY}
    return Case(
        lambda m, p: torch.istft(torch.polar(m, p), 400, 160, window=torch.hann_window(400), length=800),
        (rand(1, 201, 6), randn(1, 201, 6)),
        (frames, frames),
        [(rand(1, 201, 9), randn(1, 201, 9))],
        max_bytes=300_000,
        forms=["plain"],
    )
