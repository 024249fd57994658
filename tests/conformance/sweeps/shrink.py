"""Makes a program that fails as small as it can."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from sweeps.program import SIZES, Leaf, Program, evaluate, without_unused_leaves


def without_dead_lines(program: Program) -> Program:
    used, lines = set(re.findall(r"\w+", " ".join(program.outputs))), []
    for line in reversed(program.lines):
        if not (defined := re.match(r"(v\d+) = ", line)) or defined[1] in used:
            used |= set(re.findall(r"\w+", line))
            lines.append(line)
    return without_unused_leaves(replace(program, lines=tuple(reversed(lines))))


def simpler(program: Program) -> Iterator[Program]:
    """Programs that may show the same fault, the boldest first."""
    if program.core:
        yield replace(program, core=False)
    if len(program.sizes) > 1:
        fixed = dict(zip("nm", SIZES[0]))
        shapes = (tuple(fixed.get(str(s), s) for s in leaf.shape) for leaf in program.leaves)
        leaves = (replace(leaf, shape=shape) for leaf, shape in zip(program.leaves, shapes))
        yield replace(program, leaves=tuple(leaves))
    if len(program.outputs) > 1:
        yield from (replace(program, outputs=(output,)) for output in program.outputs)
        for output in program.outputs if len(program.outputs) > 2 else ():
            yield replace(program, outputs=tuple(o for o in program.outputs if o != output))
    values = evaluate(program, SIZES[0])
    for i, line in reversed(list(enumerate(program.lines))):
        rest = program.lines[:i] + program.lines[i + 1 :]
        if not (defined := re.match(r"(v\d+) = ", line)):
            yield replace(program, lines=rest)
            continue
        name, value = defined[1], values[defined[1]]
        fill = "torch.randn({})" if value.is_floating_point() else "torch.randint(0, 3, {})"
        fresh = Leaf(f"x{name[1:]}_", tuple(value.shape), f"{fill}.to({value.dtype})")
        for other in (fresh.name, *re.findall(r"\b[xv]\d+_?", line)[1:2]):
            lines = tuple(re.sub(rf"\b{name}\b", other, text) for text in rest)
            outputs = tuple(re.sub(rf"\b{name}\b", other, text) for text in program.outputs)
            yield Program((*program.leaves, fresh), lines, outputs, program.core)


def shrink(program: Program, fails: Callable[[Program], bool], tries: int) -> Program:
    seen = {program}
    while True:
        for candidate in map(without_dead_lines, simpler(program)):
            if candidate not in seen and len(seen) <= tries:
                seen.add(candidate)
                if fails(candidate):
                    program = candidate
                    break
        else:
            return program
