"""Long sums within layers, and sums of nothing."""

import torch
import torch.nn.functional as F

from casekit import Case, case


@case
def long_rows_of_equal_terms() -> Case:
    """Rounding errors do not add up in a norm."""
    x = torch.full((1, 1_000_000), 0.7)
    return Case(lambda x: F.rms_norm(x, x.shape[1:])[:, :2], (x,), tolerance=1e-4)


@case
def statistics_of_nothing() -> Case:
    """The mean and the variance of no elements are NaN, as is 0 / 0 however it comes about."""

    def model(x):
        total = x.sum(0)
        return x.var(), x.mean(), x.std(0), x.mean(0), total / total, total / 0, 1 / total, total * torch.inf

    return Case(model, (torch.randn(0, 5),))
