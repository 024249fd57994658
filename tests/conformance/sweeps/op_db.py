"""Exports the samples of PyTorch's operator suite. torch is imported only for what is not cached."""

from __future__ import annotations

import logging
import random
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr
from dataclasses import asdict, dataclass
from functools import cache, partial
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any

from sweeps.store import home, kept

TOLERANCES = {"float16": 5e-3, "float32": 1e-4, "float64": 1e-9}
"""Those of `graftc --verify`. A sample takes the widest among its inputs and results.
A complex tensor has that of its parts."""
MOST_SAMPLES = 400
MOST_ELEMENTS = 50_000
SPARE_TRIES = 4
"""How many samples of an operator may be skipped before the rest are left untried."""


@dataclass(frozen=True)
class Sample:
    """One sample in the cache. `skipped` is the reason if there is no export."""

    call: str
    skipped: str = ""
    inputs: int = 0
    outputs: int = 0
    tolerance: float = 0


class Skip(Exception):
    """A sample that has no right answer, or that torch cannot hand over."""


@cache
def operators() -> dict[str, Any]:
    """PyTorch's OpInfos by name."""
    from torch.testing._internal import common_methods_invocations as suite

    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    # The suite hides randomness behind this wrapper, and we want to see it.
    suite.wrapper_set_seed = lambda function, *args, **keywords: function(*args, **keywords)
    return {info.full_name: info for info in suite.op_db}


def shuffled_samples(name: str, dtype: str, seed: int, harder: bool) -> list[Any]:
    """The samples of an operator, in an order and with values that depend only on the arguments."""
    import torch

    info, element = operators()[name], getattr(torch, dtype)
    if element not in info.supported_dtypes("cpu") or (harder and not info.reference_inputs_func):
        return []
    order = random.Random(f"{seed}/{name}/{dtype}")
    torch.manual_seed(order.getrandbits(32))
    make = info.reference_inputs if harder else info.sample_inputs
    samples = list(islice(make("cpu", element, set_seed=False), MOST_SAMPLES))
    order.shuffle(samples)
    return samples


def as_function(name: str, sample: Any) -> tuple[Callable[..., Any], list[Any], str]:
    """A sample as a function of tensors alone, those tensors, and the call as text."""
    import torch
    from torch.utils._pytree import tree_flatten, tree_unflatten

    leaves, structure = tree_flatten(((sample.input, *sample.args), dict(sample.kwargs)))
    places = [i for i, leaf in enumerate(leaves) if isinstance(leaf, torch.Tensor)]
    tensors = [leaves[i] for i in places]

    def arguments(values: Sequence[Any]) -> Any:
        given = dict(zip(places, values, strict=True))
        return tree_unflatten([given.get(i, leaf) for i, leaf in enumerate(leaves)], structure)

    def function(*values: Any) -> Any:
        args, keywords = arguments(values)
        return operators()[name].op(*args, **keywords)

    args, keywords = arguments([f"{t.dtype}{list(t.shape)}" for t in tensors])
    words = [*map(str, args), *(f"{key}={value}" for key, value in keywords.items())]
    return function, tensors, f"{name}({', '.join(words)})".replace("torch.", "")


def export(name: str, sample: Any, form: str, folder: Path) -> Sample:
    """Write a sample's inputs, its eager results and its archive into a folder."""
    import torch
    from torch.utils._pytree import tree_leaves

    from casekit import Case
    from exporter import save_tensors

    function, tensors, call = as_function(name, sample)

    def fresh() -> tuple[Any, ...]:
        return tuple(t.detach().clone(memory_format=torch.contiguous_format) for t in tensors)

    stage = "fails in eager PyTorch"
    try:
        if operators()[name].has_nondeterministic_output:
            raise Skip("uninitialised")
        if any(t.layout != torch.strided for t in tensors):
            raise Skip("takes a sparse tensor")
        if any(t.numel() > MOST_ELEMENTS for t in tensors):
            raise Skip("too large")
        generator = torch.get_rng_state()
        with torch.no_grad():
            results = [r for r in tree_leaves(function(*fresh())) if isinstance(r, torch.Tensor)]
        if not torch.equal(generator, torch.get_rng_state()):
            raise Skip("random")
        if not results:
            raise Skip("returns no tensor")
        stage = "does not fit a .npy file"
        save_tensors(fresh(), folder / "input")
        save_tensors([r.resolve_conj().resolve_neg() for r in results], folder / "output")
        stage = "torch cannot export it"
        program = torch.export.export(Case(function, ()).as_module(), fresh())
        if form == "core":
            stage = "torch's decomposition fails, or disagrees with eager PyTorch"
            program = program.run_decompositions()
            replayed = [r for r in tree_leaves(program.module()(*fresh())) if torch.is_tensor(r)]
            torch.testing.assert_close(replayed, results, equal_nan=True)
        stage = "torch cannot save it"
        torch.export.save(program, folder / "model.pt2")
    except Skip as skip:
        return Sample(call, str(skip))
    except Exception as error:  # noqa: BLE001 - whatever torch raises, the sample is not ours
        return Sample(call, f"{stage}: {error!r:.160}")
    dtypes = {str(t.real.dtype).removeprefix("torch.") for t in (*tensors, *results)}
    tolerance = max(TOLERANCES.get(dtype, 0) for dtype in dtypes)
    return Sample(call, "", len(tensors), len(results), tolerance)


@dataclass(frozen=True)
class Suite:
    """The cache: <home>/<choice>/<dtype>/<operator>/<n>/ holds the n-th sample in seeded order."""

    cache: Path
    seed: int
    harder: bool
    form: str

    def names(self) -> list[str]:
        return kept(self._home / "names.json", lambda: list(operators()))

    def samples(self, name: str, dtype: str, wanted: int) -> Iterator[tuple[Sample, Path]]:
        """Samples with their folders, until enough of them have an export."""
        choice = f"{self.form}-seed-{self.seed}{'-harder' if self.harder else ''}"
        place = self._home / choice / dtype / name
        pool = cache(lambda: shuffled_samples(name, dtype, self.seed, self.harder))

        def exported(n: int) -> dict[str, Any]:
            with redirect_stderr(StringIO()):  # torch prints each graph that it gives up on.
                return asdict(export(name, pool()[n], self.form, place / str(n)))

        count = kept(place / "count.json", lambda: len(pool()))
        for n in range(min(count, wanted + SPARE_TRIES)):
            sample = Sample(**kept(place / str(n) / "sample.json", partial(exported, n)))
            yield sample, place / str(n)
            wanted -= not sample.skipped
            if not wanted:
                return

    @property
    def _home(self) -> Path:
        return home(self.cache, "opinfo", Path(__file__))
