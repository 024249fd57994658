"""`convert` and `save`."""

import gc
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.export import Dim

import graftc
from models import Function, Total, layers


def test_a_module_a_program_and_a_path_give_the_same_file():
    model, x = layers(), torch.randn(2, 64)
    exported = torch.export.export(model, (x,))
    torch.export.save(exported, "model.pt2")
    from_module = graftc.convert(model, (x,)).circle_binary
    assert from_module[4:8] == b"CIR0"
    for source in (exported, "model.pt2", Path("model.pt2")):
        assert graftc.convert(source).circle_binary == from_module


def test_the_keywords_are_the_options_of_the_command():
    text = subprocess.check_output(["graftc", "compile", "--help"], text=True)

    def keywords(part):
        return {flag.replace("-", "_") for flag in re.findall(r"^  (?:-.,)?--([\w-]+)", part, re.M)}

    assert keywords(text) - {"help", "json", "output"} == graftc.Options.__annotations__.keys()
    for_some = keywords(text.split("Only for", 1)[1])
    assert for_some == graftc._options.BackendOptions.__annotations__.keys()


def test_options_of_save_replace_those_of_convert(dense, capsys):
    small = graftc.convert(dense, weights="int4")
    report = small.save("small.tflite", keep_float=["2"], verify=True, reduce_for=0)
    assert (report.bytes, report.verified) == (Path("small.tflite").stat().st_size, True)
    assert "weights: 2048 in float32 (1 tensor), 4096 in int4 (1 tensor)" in report.notes
    assert "4096 in int4" in capsys.readouterr().err
    assert small.save("large.tflite", weights=None, quiet=True).bytes > 4 * (4096 + 2048)
    assert capsys.readouterr().err == ""


def test_shapes_are_tuples(dense):
    dense.save("model.gvk", shape={"input": (5, 64)})
    assert graftc.load("model.gvk").inputs == (graftc.Port("input", "float32", (5, 64)),)


def test_calibration_takes_arrays_tuples_and_dictionaries(dense):
    runs = list(torch.randn(3, 64, 16).transpose(1, 2))
    Path("runs").mkdir()
    for number, run in enumerate(runs):
        np.savez(f"runs/{number}.npz", run.contiguous().numpy())
    from_files = graftc.convert(dense, weights="int4", calibrate="runs").circle_binary
    given = iter([runs[0], (runs[1].numpy(),), {"input": runs[2]}])
    program = graftc.convert(dense, weights="int4", calibrate=given)
    assert any("with GPTQ for 2" in note for note in program.save("first.gvk").notes)
    assert program.circle_binary == from_files
    assert from_files != graftc.convert(dense, weights="int4").circle_binary


def test_inputs_for_verify_are_arrays(pair):
    x, ids = torch.randn(3, 3), np.arange(6)
    for inputs in ((x, ids), {"ids": ids, "x": x}):
        assert pair.save("model.graft", verify=True, input=inputs).verified
    with pytest.raises(graftc.Refusal, match="ids"):
        pair.save("model.graft", verify=True, input=(x, ids[:5]))


def test_sizes_have_the_names_of_their_dims(pair, file):
    pair.save(file)
    assert [port.shape for port in graftc.load(file).inputs] == [("rows", 3), ("2*rows",)]


def test_dims_are_found_in_nested_and_keyword_inputs():
    class Model(torch.nn.Module):
        def forward(self, batch, count, *, b, a):
            return batch["left"][1].sum() * count + batch["left"][0].sum() + a.sum() + b.sum()

    shapes = {
        "a": {0: Dim("first") + 1},
        "b": (Dim("second"), Dim.AUTO),
        "batch": {"left": [None, {0: Dim("third")}]},
        "count": None,
    }
    args = {"left": [torch.ones(2), torch.ones(3)]}, 2
    kwargs = {"a": torch.ones(4), "b": torch.ones(5, 6)}
    graftc.convert(Model(), args, kwargs, shapes).save("model.graft")
    found = {port.name: port.shape[0] for port in graftc.load("model.graft").inputs}
    assert found == {"batch_left_0": 2, "batch_left_1": "third", "a": "first + 1", "b": "second"}


def test_keyword_inputs_have_the_order_of_the_parameters():
    class Model(torch.nn.Module):
        def forward(self, left, right):
            return left - right

    left, right = torch.tensor([5.0]), torch.tensor([3.0])
    graftc.convert(Model(), kwargs={"right": right, "left": left}).save("model.tflite")
    assert graftc.load("model.tflite")(left, right)[0].tolist() == [2]
    graftc.check("model.tflite", Model(), (left, right))
    with pytest.raises(graftc.Refusal, match=r"put \*\* before it"):
        graftc.load("model.tflite")({"left": left, "right": right})


def test_methods_of_one_module_share_its_buffers():
    class Model(Total):
        def peek(self, x):
            return self.total * x

        def twice(self, x):
            return self(x) + self(x)

    model, x = Model(), torch.ones(3)
    parts = {name: graftc.convert(getattr(model, name), (x,)) for name in ("peek", "twice")}
    graftc.convert(parts).save("model.gvk")
    graftc.check("model.gvk", model.twice, (x,), method="twice", calls=2)
    loaded = graftc.load("model.gvk")
    loaded.method("twice")(x)
    assert loaded.method("peek")(x)[0].tolist() == [3, 4, 5]
    assert model.total.tolist() == [1, 2, 3]

    with pytest.raises(graftc.Refusal, match=r"as function\.total and as total"):
        graftc.convert({**parts, "wrapped": graftc.convert(Function(model), (x,))})


def test_refusals_are_exceptions_that_name_the_cure(total):
    with pytest.raises(graftc.Refusal, match=r"(?s)--state-as-io.*keywords:.* state_as_io="):
        total.save("model.tflite")
    with pytest.raises(graftc.Refusal, match="did you mean --weights"):
        total.save("model.gvk", weight="int4")
    with pytest.raises(graftc.Refusal, match="no keyword output"):
        total.save("model.gvk", output="other.gvk")
    with pytest.raises(graftc.Refusal, match=r"^forward\.pt2: .*no dynamic size s1"):
        total.save("model.gvk", size_name={"s1": "batch"})
    with pytest.raises(graftc.Refusal, match="must end in"):
        total.save("model.onnx")
    with pytest.raises(graftc.Refusal, match=r"aten\.rand_like"):
        graftc.convert(Function(torch.rand_like), (torch.ones(2),)).save("model.gvk")
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((torch.nn.ReLU(),), "needs example inputs"),
        ((torch.relu, (torch.ones(1),)), "takes a torch.nn.Module"),
        (("missing.pt2",), "no file missing.pt2"),
        ((__file__, (torch.ones(1),)), "only a module takes inputs"),
        (({},), "empty"),
        ((torch.nn.ReLU(), {"input": torch.ones(1)}), "as kwargs="),
        (({"step": torch.nn.ReLU()},), "convert each method first"),
        (({"../up": __file__},), "identifier"),
        (({"step": __file__},), "one .pt2"),
    ],
)
def test_misuse_of_convert_is_refused(arguments, cause):
    with pytest.raises(graftc.Refusal, match=cause):
        graftc.convert(*arguments)


def test_warnings_point_at_the_caller():
    with pytest.warns(UserWarning, match="model.eval"):
        graftc.convert(torch.nn.Dropout(), (torch.ones(2),))
    program = graftc.convert(Function(torch.sin), (torch.ones(2),), None, ({0: Dim("n")},))
    with pytest.warns(UserWarning, match="lower max") as caught:
        program.save("model.gvk")
    assert caught[0].filename == __file__


def test_temporary_files_go_with_their_owner(total, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    program = graftc.convert({"a": total, "b": total}, verify=True, input=np.ones(3, np.float32))
    program(torch.ones(3))
    with pytest.raises(graftc.Refusal):
        program.save("model.tflite")
    assert list(tmp_path.glob("graftc-*"))
    del program
    gc.collect()
    assert not list(tmp_path.glob("graftc-*"))


def test_a_path_needs_no_torch():
    digits = Path(__file__).parents[2] / "examples/digits"
    script = f"""
import sys, graftc, numpy
graftc.convert("{digits}/digits.pt2").save("digits.gvk")
x = numpy.load("{digits}/sample.npy")
got, want = graftc.load("digits.gvk")(x)[0], graftc.convert("{digits}/digits.pt2")(x)
numpy.testing.assert_allclose(got, want, atol=1e-4)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
