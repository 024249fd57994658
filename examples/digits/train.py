"""Trains the quick start's digit classifier, and writes digits.pt2 and sample.npy beside itself.

Needs torch and scikit-learn. README.md credits the data.
"""

from pathlib import Path

import numpy as np
import torch
from sklearn.datasets import load_digits
from torch import Tensor, nn

HERE = Path(__file__).resolve().parent
HELD_OUT = 360


def network() -> nn.Module:
    """Maps an 8 x 8 picture with values from 0 to 1 to a score for each digit."""
    return nn.Sequential(
        nn.Conv2d(1, 16, 3, padding=1, bias=False),
        nn.BatchNorm2d(16),
        nn.ReLU(inplace=True),
        nn.Conv2d(16, 32, 3, padding=1, bias=False),
        nn.BatchNorm2d(32),
        nn.ReLU(inplace=True),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Dropout(0.3),
        nn.Linear(32 * 4 * 4, 10),
    )


def train(model: nn.Module, pictures: Tensor, labels: Tensor) -> None:
    optimiser = torch.optim.Adam(model.parameters(), lr=2e-3)
    for _ in range(15):
        for batch in torch.randperm(len(labels)).split(32):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(pictures[batch]), labels[batch]).backward()
            optimiser.step()
    model.eval()


def export(model: nn.Module, sample: Tensor) -> None:
    program = torch.export.export(model, (sample,))
    for node in program.graph.nodes:
        node.meta.pop("stack_trace", None)  # It names folders of the machine that exports.
    torch.export.save(program, HERE / "digits.pt2")
    np.save(HERE / "sample.npy", sample.numpy())


def main() -> None:
    torch.manual_seed(0)
    digits = load_digits()
    pictures = torch.tensor(digits.images, dtype=torch.float32).unsqueeze(1) / 16
    labels = torch.tensor(digits.target)

    model = network()
    train(model, pictures[:-HELD_OUT], labels[:-HELD_OUT])
    right = (model(pictures[-HELD_OUT:]).argmax(1) == labels[-HELD_OUT:]).sum()
    print(f"{right} of {HELD_OUT} held-out pictures are right; the sample is a {labels[-1]}")
    export(nn.Sequential(*model, nn.Softmax(1)).eval(), pictures[-1:].clone())


if __name__ == "__main__":
    main()
