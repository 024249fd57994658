"""All that needs PyTorch. It is imported only once a caller has given something of PyTorch's."""

import copy
import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils import _pytree as pytree

from ._errors import Refusal, warn
from ._signature import Port


def save(
    model: Any, archive: Path, args: Any, kwargs: Any, dynamic_shapes: Any, strict: bool
) -> dict[str, str]:
    """Exports a module. Returns the name of the `Dim` behind each symbol that has one."""
    model = as_module(model)
    if args is None and kwargs is None:
        raise Refusal("a module needs example inputs, as in convert(model, (x,))")
    if _behaves_as_in_training(model):
        warn("the model's dropout or batch norm is in training mode; call model.eval() first")
    args, kwargs = arguments_for(model, args, kwargs)
    program = torch.export.export(model, args, kwargs, dynamic_shapes=dynamic_shapes, strict=strict)
    torch.export.save(program, archive)
    if hasattr(dynamic_shapes, "dynamic_shapes"):  # A ShapesCollection, or AdditionalInputs.
        dynamic_shapes = dynamic_shapes.dynamic_shapes(model, args, kwargs)
    return _size_names(program, model, args, kwargs, dynamic_shapes) if dynamic_shapes else {}


def as_module(model: Any) -> Any:
    """A module as it is. A method becomes the `forward` of a module with the same buffers."""
    owner = getattr(model, "__self__", model)
    if not isinstance(owner, torch.nn.Module):
        raise Refusal(
            f"convert takes a torch.nn.Module or one of its methods, not a {type(model).__name__}"
        )
    if owner is not model:
        owner = copy.copy(owner)
        owner.forward = model
    return owner


def buffers_of(model: Any) -> dict[str, Any]:
    return dict(as_module(model).named_buffers())


def arguments_for(model: Any, args: Any, kwargs: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """With the keywords in the order of the parameters, which the file's inputs then have too."""
    if isinstance(args, Mapping):
        raise Refusal("args is a tuple; give keyword inputs as kwargs=, or one dictionary as (d,)")
    args = () if args is None else tuple(args) if isinstance(args, tuple | list) else (args,)
    kwargs = dict(kwargs or {})
    function = getattr(model, "forward", model)
    declared = inspect.signature(function).parameters if kwargs else {}
    return args, {name: kwargs[name] for name in declared if name in kwargs} | kwargs


def _behaves_as_in_training(model: Any) -> bool:
    kinds = torch.nn.modules.dropout._DropoutNd, torch.nn.modules.batchnorm._BatchNorm
    return any(layer.training and isinstance(layer, kinds) for layer in model.modules())


def _size_names(program: Any, model: Any, args: Any, kwargs: Any, shapes: Any) -> dict[str, str]:
    arguments = inspect.signature(model.forward).bind(*args, **kwargs).arguments
    dims = dict(_dims_by_tensor({**arguments, **kwargs}, shapes))
    placeholders = [node for node in program.graph.nodes if node.op == "placeholder"]
    leaves = pytree.tree_leaves((args, kwargs))
    symbols: dict[str, str] = {}
    for leaf, node in zip(reversed(leaves), reversed(placeholders)):  # The weights come first.
        for axis, dim in dims.get(id(leaf), {}).items():
            size = node.meta["val"].shape[axis]
            root = getattr(dim, "root", dim)  # That of `2 * n` is `n`.
            if isinstance(size, torch.SymInt) and hasattr(root, "__name__"):
                formula = size.node.expr
                if len(formula.free_symbols) == 1 and formula.is_Symbol == (root is dim):
                    symbols[root.__name__] = str(*formula.free_symbols)
    return {symbol: name for name, symbol in symbols.items()}


def _dims_by_tensor(value: Any, shapes: Any) -> Iterator[tuple[int, dict[int, Any]]]:
    """Walks inputs beside their `dynamic_shapes`, and gives each tensor's id with its axes."""
    if not isinstance(shapes, Mapping | tuple | list):
        return
    if isinstance(value, torch.Tensor):
        yield id(value), dict(shapes if isinstance(shapes, Mapping) else enumerate(shapes))
    elif isinstance(shapes, Mapping) and isinstance(value, Mapping):
        for key in shapes.keys() & value.keys():
            yield from _dims_by_tensor(value[key], shapes[key])
    else:
        parts = pytree.tree_leaves(value, is_leaf=lambda part: part is not value)
        for part, shape in zip(parts, shapes):
            yield from _dims_by_tensor(part, shape)


def copy_of(model: Any) -> Any:
    """Something to call that shares no state with the model."""
    if isinstance(model, torch.export.ExportedProgram):
        model = model.module()
    owner = getattr(model, "__self__", model)
    layers = owner.modules() if isinstance(owner, torch.nn.Module) else ()
    tensors = [x for layer in layers for x in (*vars(layer).values(), *layer.buffers(False))]
    # deepcopy refuses a tensor that autograd has computed, as weight_norm leaves one.
    computed = {id(x): x.detach().clone() for x in tensors if torch.is_tensor(x) and not x.is_leaf}
    return copy.deepcopy(model, computed)


def cloned(values: Any) -> Any:
    """Copies of the tensors among nested values. Arrays become tensors."""
    kinds = torch.Tensor, np.ndarray
    return pytree.tree_map_only(kinds, lambda x: torch.as_tensor(x).detach().clone(), values)


def results_of(model: Any, args: Any, kwargs: Any) -> list[Any]:
    """The tensors among the results, in the order of a file's outputs."""
    with torch.no_grad():
        return [x for x in pytree.tree_leaves(model(*args, **kwargs)) if torch.is_tensor(x)]


def flatten(ports: Sequence[Port], args: Any, kwargs: Any) -> dict[str, Any]:
    """A module's arguments, by the names of the file's inputs.

    The export has fixed Python's values, except for the integers that it made dynamic.
    """
    names = [port.name for port in ports]
    inputs = {name: x for name, x in _leaves(dict(kwargs)) if name in names or _is_tensor(x)}
    left = [name for name in names if name not in inputs]
    groups = [_leaves(argument) for argument in args]
    takes_integers = len(left) > sum(_is_tensor(x) for group in groups for _, x in group)
    groups = [
        [(place, x) for place, x in group if _is_tensor(x) or (takes_integers and type(x) is int)]
        for group in groups
    ]
    if sum(map(len, groups)) > len(left):
        raise Refusal(
            f"the arguments do not match the inputs {', '.join(names)}; give them by name"
        )
    for group in groups:
        inputs |= _paired(left[: len(group)], group)
        del left[: len(group)]
    return inputs


def _paired(names: list[str], leaves: list[tuple[str, Any]]) -> dict[str, Any]:
    """By name where that works, since a dictionary's keys may come in any order."""
    by_name = list(zip(sorted(names), sorted(leaves, key=lambda leaf: leaf[0])))
    if all(name.endswith(place) for name, (place, _) in by_name):
        return {name: x for name, (_, x) in by_name}
    return {name: x for name, (_, x) in zip(names, leaves)}


def _leaves(value: Any) -> list[tuple[str, Any]]:
    """Each with its place, as torch.export names it: `["left"][0]` is left_0."""
    return [
        ("_".join(re.findall(r"\w+", pytree.keystr(path))).lower(), leaf)
        for path, leaf in pytree.tree_leaves_with_path(value)
    ]


def _is_tensor(leaf: Any) -> bool:
    return hasattr(leaf, "shape")
