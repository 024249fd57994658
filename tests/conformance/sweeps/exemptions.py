"""The differences from PyTorch's operator suite that are no faults."""

from __future__ import annotations

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Exemption:
    """A difference from PyTorch that is no fault. The patterns must match whole names."""

    operators: str
    reason: str
    dtypes: str = ".*"
    targets: str = ".*"
    symptom: str = "differs in"
    """Searched for in the judge's reason, so that a wrong shape or a dead runtime still counts."""


EXEMPTIONS = (
    Exemption(
        r"masked\.arg(max|min)",
        "its samples hold NaN, which argmax may treat otherwise: docs/numerics.md",
        dtypes="float.*",
        targets="circle|tflite",
    ),
    Exemption(
        "sort|topk|kthvalue|median",
        "the values are right, and PyTorch leaves open which of equal elements it names",
        dtypes="bool|u?int.*|float16",
        symptom="output_1 differs in",
    ),
    Exemption(
        "long|int",
        "C++ and PyTorch leave the cast of a float that is out of range open: docs/numerics.md",
        dtypes="float.*",
        targets="tflite|vulkan",
        symptom=r"not -(9223372036854775808|2147483648)",
    ),
    Exemption(
        "frexp",
        "its samples hold subnormal numbers, which count as 0 in LiteRT: docs/numerics.md",
        dtypes="float.*",
        targets="tflite",
    ),
    Exemption("tan", "near a pole, LiteRT's cosine is 0.2% off", targets="tflite"),
    Exemption("argsort", "the order of equal elements is open", dtypes="bool|u?int.*|float16"),
    Exemption(
        r"nn\.functional\.soft_margin_loss",
        "PyTorch's exp overflows in float16, where we compute in float32",
        dtypes="float16",
        symptom="not inf",
    ),
    Exemption(
        r"special\.zeta",
        "for exponents in the millions PyTorch's series gives NaN, where the sum is 0 or overflows",
        symptom=r": (0\.0|-?inf) at \[\d+\], not nan",
    ),
    Exemption(
        "matrix_exp",
        "PyTorch's CPU kernel gives NaN in float16, even for a matrix near 0",
        dtypes="float16",
        symptom="not nan",
    ),
    Exemption(
        r"grid_sampler_2d|nn\.functional\.grid_sample",
        "PyTorch rounds the coordinates to float16, and is further from float64 than we are",
        dtypes="float16",
    ),
)


def exemption_for(operator: str, dtype: str, target: str, reason: str) -> Exemption | None:
    for rule in EXEMPTIONS:
        pairs = ((rule.operators, operator), (rule.dtypes, dtype), (rule.targets, target))
        if all(re.fullmatch(*pair) for pair in pairs) and re.search(rule.symptom, reason):
            return rule
    return None
