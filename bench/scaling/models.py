"""Models of any depth in the text form, written as an export leaves them."""

import base64
import math
import random
from array import array
from collections.abc import Callable
from pathlib import Path

WIDTH = 40
"""A square weight is then too large to be folded at once, as real ones are."""
ROWS = 8


class Text:
    """The body of `forward`, and the functions and weights that follow it."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.functions: list[str] = []
        self.weight_sizes: list[int] = []

    def add(self, operator: str, *operands: str, attributes: str = "") -> str:
        name = f"%{len(self.lines)}"
        self.lines.append(f"{name} = {operator}({', '.join(operands)}) {{{attributes}}}")
        return name

    def input(self, kind: str) -> str:
        name = f"%input_{len(self.lines)}"
        self.lines.append(f"{name} = input : {kind}")
        return name

    def output(self, result: str) -> None:
        self.lines.append(f"output output_{len(self.lines)} = {result}")

    def weight(self, *shape: int) -> str:
        number = len(self.weight_sizes)
        self.weight_sizes.append(math.prod(shape))
        initial = f"float32{list(shape)} #{number}"
        return self.add("state", attributes=f'name="weight_{number}", initial={initial}')

    def linear(self, x: str) -> str:
        turned = self.add("permute", self.weight(WIDTH, WIDTH), attributes="axes=[1,0]")
        return self.add("add", self.add("matmul", x, turned), self.weight(WIDTH))

    def write(self, path: Path) -> None:
        """Each weight is a stretch of one list of numbers, and no two are equal."""
        generator = random.Random(0)
        count = len(self.weight_sizes) + max(self.weight_sizes)
        numbers = array("f", (generator.uniform(0.01, 0.1) for _ in range(count)))
        with path.open("w", encoding="ascii") as file:
            file.writelines(f"{line}\n" for line in self.lines + self.functions)
            for number, size in enumerate(self.weight_sizes):
                digits = base64.b64encode(numbers[number : number + size]).decode()
                file.write(f"#{number} {4 * size} {digits}\n")


def residual(text: Text, layers: int) -> None:
    """Convolution, batch norm, ReLU and a skip connection."""
    window = "stride=[1,1], pad_before=[1,1], pad_after=[1,1], dilation=[1,1], groups=1"
    x = text.input("float32[1,12,8,8]")
    for _ in range(layers):
        y = text.add("conv", x, text.weight(12, 12, 3, 3), attributes=window)
        statistics = [text.weight(12) for _ in range(4)]
        y = text.add("batch_norm", y, *statistics, attributes="epsilon=1e-5")
        x = text.add("clamp", text.add("add", x, y), attributes="low=0, high=inf")
    text.output(x)


def decoder(text: Text, layers: int) -> None:
    """Attention spelt out, with a mask that all layers share and a cache in and out of each."""
    x = text.input(f"float32[1,{ROWS},{WIDTH}]")
    mask = text.input(f"float32[{ROWS},{2 * ROWS}]")
    for _ in range(layers):
        gain, bias = text.weight(WIDTH), text.weight(WIDTH)
        normed = text.add("layer_norm", x, gain, bias, attributes="epsilon=1e-5")
        cache = text.input(f"float32[1,{ROWS},{WIDTH}]")
        keys = text.add("concat", cache, text.linear(normed), attributes="axis=1")
        text.output(keys)
        turned = text.add("permute", keys, attributes="axes=[0,2,1]")
        scores = text.add("add", text.add("matmul", text.linear(normed), turned), mask)
        mixed = text.add("matmul", text.add("softmax", scores, attributes="axis=2"), keys)
        x = text.add("add", x, text.add("gelu", text.linear(mixed)))
    text.output(x)


def branches(text: Text, layers: int) -> None:
    """A `cond` in each layer, so two more functions."""
    kind = f"float32[{ROWS},{WIDTH}]"
    x, test = text.input(kind), text.input("bool[]")
    for layer in range(layers):
        for name in ("tanh", "sigmoid"):
            body = f"%x = input : {kind}\n%y = {name}(%x)\noutput %y"
            text.functions.append(f"function {name}_{layer} {{\n{body}\n}}")
        choice = f"on_true=@tanh_{layer}, on_false=@sigmoid_{layer}, results=[{kind}]"
        x = text.add("cond", test, text.linear(x), attributes=choice)
    text.output(x)


MODELS: dict[str, Callable[[Text, int], None]] = {
    model.__name__: model for model in (residual, decoder, branches)
}


def write_model(name: str, layers: int, path: Path) -> None:
    text = Text()
    MODELS[name](text, layers)
    text.write(path)
