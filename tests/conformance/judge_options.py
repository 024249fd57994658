"""Judges the options of graftc that change a model, in each runtime, against eager PyTorch."""

from __future__ import annotations

import argparse
import subprocess
import sys
import traceback
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from circle_schema import circle

from flatfile import DTYPES, OPERATORS
from runtimes import execute

ENDINGS = (".tflite", ".circle", ".gvk")


class Bench:
    """A folder, and graftc at work in it."""

    def __init__(self, graftc: Path, folder: Path) -> None:
        self.graftc, self.folder = graftc, folder

    def call(self, *words: str | Path, status: int = 0) -> str:
        done = subprocess.run(
            [self.graftc, *words], cwd=self.folder, capture_output=True, text=True, check=False
        )
        assert done.returncode == status, f"{words}: {done.stdout}{done.stderr}"
        return done.stdout + done.stderr

    def save(self, name: str, module: Any, inputs: Sequence[Any], **settings: Any) -> None:
        import torch

        torch.export.save(
            torch.export.export(module, tuple(inputs), **settings), self.folder / name
        )

    def run(self, file: str, inputs: Sequence[Any], *flags: str) -> list[Any]:
        with TemporaryDirectory(dir=self.folder) as scratch:
            paths = [Path(scratch) / f"input_{i}.npy" for i in range(len(inputs))]
            for path, array in zip(paths, inputs, strict=True):
                np.save(path, np.asarray(array))
            if file.endswith((".tflite", ".circle")):
                execute(self.folder / file, paths, Path(scratch), timeout=120)
            else:
                given = [f"--input={path}" for path in paths]
                self.call("run", file, *given, *flags, "--output-dir", scratch)
            count = len(list(Path(scratch).glob("output_*.npy")))
            return [np.load(Path(scratch) / f"output_{i}.npy") for i in range(count)]

    def tables(self, file: str) -> Any:
        return circle.Model.ModelT.InitFromPackedBuf((self.folder / file).read_bytes())

    def layer_types(self, file: str) -> list[list[str]]:
        """The operands' types of each FULLY_CONNECTED."""
        model = self.tables(file)
        graph = model.subgraphs[0]
        return [
            [DTYPES[graph.tensors[i].type] for i in op.inputs if i >= 0]
            for op in graph.operators
            if OPERATORS[model.operatorCodes[op.opcodeIndex].builtinCode] == "FULLY_CONNECTED"
        ]


def error_of(got: Any, wanted: Any) -> float:
    wanted = np.asarray(wanted, np.float64)
    assert got.shape == wanted.shape
    return float(np.linalg.norm(got - wanted) / np.linalg.norm(wanted))


def weights_of_every_layer(b: Bench) -> None:
    """Each format has its size and its error in each runtime. No width is a multiple of 32."""
    import torch
    from torch import nn

    from parts import net

    def forward(m: Any, ids: Any, image: Any) -> Any:
        x = m.lstm(m.layer(m.table(ids)).tanh())[0]
        pixels = m.up(m.depthwise(m.conv(image).relu()))
        return m.head(x), pixels, x[0] @ m.experts, nn.functional.linear(x, m.table.weight)

    model = net(
        forward,
        table=nn.Embedding(2000, 201),
        layer=nn.Linear(201, 300),
        lstm=nn.LSTM(300, 201, batch_first=True),
        head=nn.Linear(201, 9000),
        conv=nn.Conv2d(64, 256, 3),
        depthwise=nn.Conv2d(256, 256, 3, groups=256, padding=1),
        up=nn.ConvTranspose2d(256, 64, 2, 2),
        experts=nn.Parameter(torch.randn(4, 201, 200)),
    ).eval()
    inputs = (torch.randint(2000, (1, 3)), torch.randn(1, 64, 5, 5))
    b.save("all.pt2", model, inputs)
    wanted, count = model(*inputs), sum(p.numel() for p in model.parameters())
    for weights, most_bytes, most_error in (
        ("fp16", 2.2, 1e-3),
        ("int8", 1.45, 3e-2),
        ("int4", 1.1, 0.14),
    ):
        for file in (f"{weights}{ending}" for ending in (*ENDINGS, ".graft")):
            printed = b.call("compile", "all.pt2", "-o", file, "--weights", weights, "--verify")
            assert "error: " in printed and "in float32" not in printed, printed
            size = (b.folder / file).stat().st_size / count
            assert file.endswith(".graft") or size < most_bytes, f"{file}: {size} bytes a weight"
            for got, exact in zip(b.run(file, inputs), wanted, strict=True):
                assert error_of(got, exact) < most_error, f"{file}: {error_of(got, exact)}"
    assert ["FLOAT32", "INT4", "FLOAT32"] in b.layer_types("int4.tflite")
    assert ["FLOAT32", "GGML_Q4_0"] in b.layer_types("int4.circle")
    assert ["FLOAT32", "GGML_Q8_0"] in b.layer_types("int8.circle")
    kept = b.call("compile", "all.pt2", "-o", "a.tflite", "--weights=int4", "--keep-float=head,up")
    assert f"{201 * 9000 + 256 * 64 * 4} in float32 (2 tensors)" in kept, kept


def tables_of_a_transform_stay_exact(b: Bench) -> None:
    """They are large matrices of products, and no weights."""
    import torch

    class Spectrum(torch.nn.Module):
        def forward(self, x: Any) -> Any:
            return torch.fft.rfft(x).abs()

    x = torch.randn(3, 128)
    b.save("fft.pt2", Spectrum(), [x])
    for file in (f"fft{ending}" for ending in ENDINGS):
        b.call("compile", "fft.pt2", "-o", file, "--weights=int4")
        assert error_of(b.run(file, [x])[0], Spectrum()(x)) < 1e-5, file


def calibration(b: Bench) -> None:
    """GPTQ lowers the error, and files that do not suit are all named."""
    import torch

    model = torch.nn.Sequential(torch.nn.Linear(96, 64), torch.nn.Linear(64, 64))
    mixture = torch.randn(8, 96)
    samples = [torch.randn(40, 8) @ mixture + 0.1 * torch.randn(40, 96) for _ in range(5)]
    b.save("mlp.pt2", model, samples[:1])
    (runs := b.folder / "runs").mkdir()
    np.savez(runs / "named.npz", input=samples[1])
    np.savez(runs / "numbered.npz", samples[2])
    np.savez_compressed(runs / "deflated.npz", samples[3])
    errors = []
    for flags in ((), ("--calibrate", "runs")):
        b.call("compile", "mlp.pt2", "-o", "mlp.tflite", "--weights", "int4", *flags)
        errors.append(error_of(b.run("mlp.tflite", samples[4:])[0], model(samples[4])))
    assert errors[1] < 0.6 * errors[0], errors

    np.savez(runs / "doubles.npz", samples[1].double())
    np.savez(runs / "misnamed.npz", x=samples[1])
    np.savez(runs / "surplus.npz", samples[1], samples[2])
    (runs / "text.npz").write_text("no zip")
    printed = b.call(
        "compile", "mlp.pt2", "-o", "no.gvk", "--weights=int4", "--calibrate=runs", status=1
    )
    for name in ("doubles", "misnamed", "surplus", "text"):
        assert f"{name}.npz" in printed, printed
    assert "named.npz" not in printed.replace("misnamed", "") and not (b.folder / "no.gvk").exists()


def fast_kernels_on_request(b: Bench) -> None:
    """A weight-only export is exact, and graftc points to the option that makes it fast."""
    import torch
    from torchao import quantization as ao

    model, x = torch.nn.Sequential(torch.nn.Linear(128, 64)), torch.randn(3, 128)
    ao.quantize_(model, ao.IntxWeightOnlyConfig(torch.int4, ao.PerGroup(32)))
    b.save("w4.pt2", model, (x,))
    for file, packed in (("w4.tflite", "INT4"), ("w4.circle", "GGML_Q4_0")):
        assert "--quantize-activations" in b.call("compile", "w4.pt2", "-o", file)
        assert error_of(b.run(file, [x])[0], model(x)) < 1e-6
        assert "widen" not in b.call(
            "compile", "w4.pt2", "-o", file, "--quantize-activations", "--verify"
        )
        assert b.layer_types(file)[0][1] == packed
        assert error_of(b.run(file, [x])[0], model(x)) < 1.5e-2
    ao.quantize_(
        model := torch.nn.Sequential(torch.nn.Linear(128, 64)),
        ao.Int8DynamicActivationInt8WeightConfig(),
    )
    b.save("a8.pt2", model, (x,))
    assert "verified" in b.call("compile", "a8.pt2", "-o", "a8.tflite", "--verify")
    b.call("compile", "a8.pt2", "-o", "a8.tflite", "--verify", "--tolerance=1e-4", status=1)


def integers_for_an_npu(b: Bench) -> None:
    """The ports are the model's integers, and the layer has 16-bit inputs and 4-bit weights."""
    import torch

    from parts import net

    def layer(grid: tuple[int, int, int], limits: tuple[int, int]) -> Any:
        def forward(m: Any, x: Any) -> Any:
            x = torch.fake_quantize_per_tensor_affine(x.flatten(1), 1 / 32, *grid)
            w = torch.fake_quantize_per_channel_affine(m.w, m.scales, m.zeros, 0, *limits)
            return torch.fake_quantize_per_tensor_affine(x @ w.T, 1 / 16, *grid)

        zeros = torch.full((8,), (sum(limits) + 1) // 2, dtype=torch.int32)
        return net(forward, w=torch.randn(8, 16) / 4, scales=torch.full((8,), 0.07), zeros=zeros)

    x = torch.randn(2, 4, 4)
    for element, grid, limits, types in (
        ("uint8", (120, 0, 255), (-127, 127), None),
        ("int8", (-3, -128, 127), (-8, 7), ["INT8", "INT4", "INT32"]),
        ("int16", (0, -32768, 32767), (-8, 7), ["INT16", "INT4", "INT64"]),
    ):
        b.save("npu.pt2", model := layer(grid, limits), (x,))
        codes = ((32 * x).round() + grid[0]).numpy().astype(element)
        for file in (f"npu{end}" for end in ENDINGS if (element, end) != ("int16", ".circle")):
            printed = b.call("compile", "npu.pt2", "-o", file, "--integer-io", "--verify")
            assert f"x is {element}, with the scale 0.03125 and the zero point {grid[0]}" in printed
            (got,) = b.run(file, [codes])
            assert got.dtype == element
            assert np.abs(got - (16 * model(x) + grid[0]).numpy()).max() <= 1, file
        assert types is None or b.layer_types("npu.tflite") == [types]
    b.save("npu.pt2", layer((0, -32768, 32767), (0, 15)), (x,))
    b.call("compile", "npu.pt2", "-o", "npu.circle", "--profile=full", "--integer-io", "--verify")
    assert b.layer_types("npu.circle") == [["INT16", "UINT4", "INT64"]]
    assert len(b.tables("npu.circle").subgraphs[0].operators) == 2  # And a RESHAPE.


def state_has_names_and_first_values(b: Bench) -> None:
    """An output is its buffer's name and `_1`, even where another buffer is so called."""
    import torch
    from ai_edge_litert.interpreter import Interpreter

    from parts import net

    def forward(m: Any, x: Any) -> Any:
        m.calls.add_(1)
        return m.h.add_(x) * m.h_1.mul_(2)

    model = net(
        forward, h=torch.tensor([1.0, 2]), h_1=torch.tensor([3.0, 4]), calls=torch.tensor(0)
    )
    b.save("state.pt2", model, (torch.ones(2),))
    assert len(b.call("compile", "state.pt2", "-o", "s.tflite", status=1).splitlines()) == 2
    assert "--initial-state" in b.call("compile", "state.pt2", "-o", "s.tflite", "--state-as-io")
    b.call(
        "compile",
        "state.pt2",
        "-o",
        "s.tflite",
        "--state-as-io",
        "--initial-state=first",
        "--verify",
    )
    first = {path.stem: np.load(path) for path in (b.folder / "first").iterdir()}
    run = Interpreter(str(b.folder / "s.tflite")).get_signature_runner()
    results = {name: y.tolist() for name, y in run(x=np.ones(2, np.float32), **first).items()}
    assert results == {"output": [12, 24], "h_1": [2, 3], "h_1_1": [6, 8]}, results
    b.call("compile", "state.pt2", "-o", "s.tflite", "--state-as-io", "--preserve=calls")
    assert (
        "calls" in Interpreter(str(b.folder / "s.tflite")).get_signature_list()["forward"]["inputs"]
    )


def a_checkpoint_as_transformers_exports_it(b: Bench) -> None:
    """bfloat16, a static cache, either strictness, and an archive for each method."""
    import torch
    import transformers
    from ai_edge_litert.interpreter import Interpreter
    from transformers.integrations.executorch import TorchExportableModuleWithStaticCache

    sizes = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2, "vocab_size": 256}
    config = transformers.LlamaConfig(**sizes, num_attention_heads=4, num_key_value_heads=2)
    model = transformers.LlamaForCausalLM(config).to(torch.bfloat16).eval()
    model.generation_config = transformers.GenerationConfig(
        use_cache=True, cache_implementation="static"
    )
    tokens = torch.randint(256, (1, 5))
    wanted = model(tokens).logits.float()[:, 4:]
    steps = {
        "prefill": (tokens[:, :4], torch.arange(4)),
        "decode": (tokens[:, 4:], torch.tensor([4])),
    }
    for strict in (False, True):
        for method, (ids, positions) in steps.items():
            wrapped = TorchExportableModuleWithStaticCache(model, 1, 16, "cpu")
            keywords = {"input_ids": ids.clone(), "cache_position": positions}
            b.save(f"{method}.pt2", wrapped, (), kwargs=keywords, strict=strict)
        printed = b.call(
            "compile", "prefill.pt2", "decode.pt2", "-o", "lm.tflite", "--state-as-io", "--verify"
        )
        assert "are float32 in the file" in printed, printed
        tables = b.tables("lm.tflite")
        names = [tensor.name for graph in tables.subgraphs for tensor in graph.tensors]
        assert len(set(names)) == len(names) and not any(b"G[" in name for name in names)
        assert len(tables.subgraphs[1].operators) < 140, len(tables.subgraphs[1].operators)
        assert (b.folder / "lm.tflite").stat().st_size < 5.5 * model.num_parameters()

        interpreter = Interpreter(str(b.folder / "lm.tflite"))
        caches = [f"{kind}_cache_{i}" for kind in ("key", "value") for i in range(2)]
        results = {f"{name}_1": np.zeros((1, 2, 16, 16), np.float32) for name in caches}
        for method, (ids, positions) in steps.items():
            state = {name: results[f"{name}_1"] for name in caches}
            run = interpreter.get_signature_runner(method)
            results = run(input_ids=ids.numpy(), cache_position=positions.numpy(), **state)
        assert error_of(results["output"], wanted) < 2e-2
        for ending in ENDINGS:
            state = ["--state-as-io"] * (ending != ".gvk")
            b.call(
                "compile",
                "prefill.pt2",
                "decode.pt2",
                "-o",
                f"lm{ending}",
                "--weights=int4",
                *state,
                "--verify",
            )
    b.call("compile", "prefill.pt2", "decode.pt2", "--method=decode", "-o", "lm.graft")
    for method in ("decode", "forward"):
        assert b.run("lm.graft", steps["decode"], "--method", method)[0].shape == (1, 1, 256)
    assert b.run("lm.gvk", steps["prefill"], "--method=prefill")[0].shape == (1, 4, 256)


CHECKS: list[Callable[[Bench], None]] = [
    weights_of_every_layer,
    tables_of_a_transform_stay_exact,
    calibration,
    fast_kernels_on_request,
    integers_for_an_npu,
    state_has_names_and_first_values,
    a_checkpoint_as_transformers_exports_it,
]


def main() -> int:
    import torch  # Not at the top, which each run of a runtime imports again.

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graftc", required=True, type=Path)
    parser.add_argument("-k", default="", metavar="SUBSTRING", help="only these checks")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_grad_enabled(False)
    chosen, failed = [check for check in CHECKS if options.k in check.__name__], 0
    for check in chosen:
        torch.manual_seed(0)
        with TemporaryDirectory(prefix="graft-options-") as scratch:
            try:
                check(Bench(options.graftc.absolute(), Path(scratch)))
            except Exception:  # noqa: BLE001 - report every failed check, not the first
                traceback.print_exc()
                failed += 1
    print(f"options: {len(chosen) - failed} of {len(chosen)} pass")
    return int(failed > 0 or not chosen)


if __name__ == "__main__":
    sys.exit(main())
