"""The tests' models."""

import torch


def layers():
    """The same weights each time."""
    torch.manual_seed(1)
    parts = torch.nn.Linear(64, 64), torch.nn.ReLU(), torch.nn.Linear(64, 32)
    return torch.nn.Sequential(*parts).eval()


class Pair(torch.nn.Module):
    """Neither its inputs nor its outputs are in the order of their names."""

    def forward(self, x, ids):
        return {"sum": x.sum(1) + ids[::2], "large": ids > 2, "next": ids + 1}


class Total(torch.nn.Module):
    """Its state does not start at 0."""

    def __init__(self, factor=2):
        super().__init__()
        self.factor = factor
        self.register_buffer("total", torch.tensor([1.0, 2.0, 3.0]))

    def forward(self, x):
        return self.total.add_(x) * self.factor


class Function(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)
