"""`load`, in each runtime."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
from graftc._sizes import Formula
from torch.export import Dim

import graftc
from models import Function, Pair, Total

ONES = np.ones(3, np.float32)


def load_with_state(program, file):
    if file.endswith((".gvk", ".graft")):
        program.save(file)
        return graftc.load(file)
    program.save(file, state_as_io=True, initial_state="first")
    return graftc.load(file, initial_state="first")


def test_results_are_right_and_stay_so_as_sizes_change(pair, file):
    pair.save(file)
    model = graftc.load(file)
    runs = [(torch.randn(3, rows).T, torch.arange(2 * rows)) for rows in (8, 3, 3, 5, 8)]
    results = [model(x.numpy(), ids=ids) for x, ids in runs]
    for inputs, got in zip(runs, results):
        assert got.names == ("output_sum", "output_large", "output_next")
        for position, (name, want) in enumerate(Pair()(*inputs).items()):
            assert got[f"output_{name}"] is got[position]
            assert not model.outputs[position].is_static
            torch.testing.assert_close(torch.from_numpy(got[position]), want)


def test_sizes_outside_the_export_are_refused(pair, file):
    pair.save(file)
    model = graftc.load(file)
    for shape, count, cause in [
        ((9, 3), 18, "rows of at most 8"),
        ((2, 3), 4, "rows of at least 3"),
        ((4, 3), 6, r"takes ids: int64\[2\*rows\], where rows = 4"),
        ((4, 2), 8, r"x is float32\[4, 2\]"),
        ((4,), 8, r"x is float32\[4\]"),
    ]:
        with pytest.raises(graftc.Refusal, match=cause):
            model(np.zeros(shape, np.float32), np.arange(count))


def test_guards_are_checked_in_every_method():
    branching = Function(lambda x: x * 2 if x.shape[0] % 3 == 1 else x)
    guarded = graftc.convert(branching, (torch.ones(4),), None, ({0: Dim.AUTO},))
    plain = graftc.convert(torch.nn.ReLU(), (torch.ones(2),))
    graftc.convert({"plain": plain, "guarded": guarded}).save("model.tflite")
    method = graftc.load("model.tflite").method("guarded")
    assert method([1] * 7)[0].tolist() == [2] * 7
    with pytest.raises(graftc.Refusal, match="break the guard"):
        method([1] * 6)


def test_a_size_from_a_file_is_only_arithmetic():
    assert Formula("bool(sqrt(round) > max(2, round // 8))")({"round": 9})
    assert Formula("4 // n")({"n": 0}) is None
    for text in ("n.real", "[n]", "n +"):
        with pytest.raises(graftc.Refusal, match="not arithmetic"):
            Formula(text)


def test_no_value_is_lost_in_a_cast(pair):
    pair.save("model.tflite", int32_io=True)
    model, x, ids = graftc.load("model.tflite"), np.ones((3, 3), np.float32), np.arange(6)
    for same in (x.astype(np.float16), x.astype(">f4"), x.tolist(), torch.ones(3, 3).bfloat16()):
        assert model(same, ids)[0].tolist() == [3, 5, 7]
    for inputs, cause in [
        ((x.astype(np.float64), ids), r"astype\(numpy.float32\)"),
        ((x.astype(np.int32), ids), "x is int32"),
        ((x, ids + 2**31), "do not fit"),
        ((x, [0.5] * 6), "ids is float64"),
        ((x, None), "one array, not a NoneType"),
    ]:
        with pytest.raises(graftc.Refusal, match=cause):
            model(*inputs)


def test_wrong_calls_name_the_signature(pair):
    pair.save("model.gvk")
    model = graftc.load("model.gvk")
    for args, kwargs, cause in [
        ((1,), {}, "got no ids"),
        ((1, 2, 3), {}, "got 3 inputs"),
        ((1, 2), {"x": 1}, "got x twice"),
        ((1, 2), {"y": 1}, "got y"),
    ]:
        with pytest.raises(graftc.Refusal, match=rf"takes \(x: float32\[rows, 3\], .*{cause}"):
            model(*args, **kwargs)
    with pytest.raises(graftc.Refusal, match="no method decode, only forward"):
        model.method("decode")


def test_scalars_and_empty_outputs(file):
    class Model(torch.nn.Module):
        def forward(self, x, factor):
            return x[2:] * factor, x.sum() * factor

    inputs, shapes = (torch.ones(6), torch.tensor(1.0)), ({0: Dim.AUTO}, None)
    graftc.convert(Model(), inputs, None, shapes).save(file, quiet=True)
    rest, total = graftc.load(file)([1, 2, 3, 4], 2)
    assert (rest.tolist(), total.tolist()) == ([6, 8], 20)
    graftc.convert(Function(lambda x: (x[:0], x + 1)), (torch.ones(3),)).save(file)
    assert [y.tolist() for y in graftc.load(file)(ONES)] == [[], [2, 2, 2]]


def test_state_is_kept_and_reset(total, file):
    model = load_with_state(total, file)
    assert [port.name for port in model.inputs + model.outputs] == ["x", "output"]
    for _ in range(2):
        assert [model(ONES)[0].tolist() for _ in range(2)] == [[4, 6, 8], [6, 8, 10]]
        with pytest.raises(graftc.Refusal):
            model(ONES[:2])
        assert model(ONES)[0].tolist() == [8, 10, 12]
        model.reset_state()


def test_an_archive_keeps_its_state():
    torch.export.save(torch.export.export(Total(), (torch.ones(3),)), "model.pt2")
    model = graftc.load("model.pt2")
    assert [model(ONES)[0].tolist() for _ in range(2)] == [[4, 6, 8], [6, 8, 10]]


def test_state_as_io_is_never_guessed(total, file):
    total.save(file, state_as_io=True)
    bare = graftc.load(file)
    assert [y.tolist() for y in bare(ONES, total=ONES)] == [[4, 4, 4], [2, 2, 2]]
    with pytest.raises(graftc.Refusal, match=r"got no total.*initial_state"):
        bare(ONES)
    for first, second in ((0, 4), ({"total": ONES}, 6)):
        model = graftc.load(file, initial_state=first)
        model(ONES)
        assert model(ONES)[0].tolist() == [second] * 3
    for first, cause in [
        ({}, "no value for total"),
        ({"total": ONES, "other": ONES}, "other, which the file lacks"),
        ({"total": ONES[:2]}, r"total is float32\[2\]"),
        ("nowhere", "not a folder"),
    ]:
        with pytest.raises(graftc.Refusal, match=cause):
            graftc.load(file, initial_state=first)


def test_a_buffer_may_have_the_name_of_an_input(file):
    class Model(Total):
        def forward(self, total):
            return super().forward(total)

    model = load_with_state(graftc.convert(Model(), (torch.ones(3),)), file)
    assert [model(total=ONES)[0].tolist() for _ in range(2)] == [[4, 6, 8], [6, 8, 10]]


def test_methods_share_the_state(total, file):
    tenfold = torch.export.export(Total(10), (torch.ones(3),))
    model = load_with_state(graftc.convert({"double": total, "tenfold": tenfold}), file)
    assert model.methods == ("forward", "double", "tenfold")
    assert model.method("double")(ONES)[0].tolist() == [4, 6, 8]
    if file.endswith(".circle"):
        with pytest.raises(graftc.Refusal, match="only a file's first method"):
            model.method("tenfold")(ONES)
    else:
        assert model.method("tenfold")(ONES)[0].tolist() == [30, 40, 50]
        assert model(ONES)[0].tolist() == [8, 10, 12]


def test_threads_take_turns(total):
    model = load_with_state(total, "model.gvk")
    with ThreadPoolExecutor(4) as pool:
        firsts = sorted(pool.map(lambda _: model(ONES)[0][0], range(40)))
    assert firsts == list(range(4, 84, 2))


@pytest.mark.parametrize("file", ["model.gvk", "model.tflite"])
def test_a_failed_run_is_a_refusal(file):
    graftc.convert(torch.nn.Embedding(4, 2), (torch.tensor([1]),)).save(file)
    model = graftc.load(file)
    with pytest.raises(graftc.Refusal):
        model([4])
    assert model([3])[0].shape == (1, 2)


def test_what_onert_would_get_wrong_is_refused(dense):
    dense.save("model.circle")
    model = graftc.load("model.circle")
    model(torch.ones(1, 64))
    with pytest.raises(graftc.Refusal, match="no elements"):
        model(torch.ones(0, 64))
    dense.save("model.circle", profile="full")
    with pytest.raises(graftc.Refusal, match="has changed"):
        model(torch.ones(2, 64))
    with pytest.raises(graftc.Refusal, match="profile full"):
        graftc.load("model.circle")


def test_bad_files_are_refused(file):
    with pytest.raises(graftc.Refusal, match=file):
        graftc.load(file)
    Path(file).write_text("no model")
    with pytest.raises(graftc.Refusal, match=file):
        graftc.load(file)


def test_settings_must_suit_the_file(dense):
    dense.save("model.gvk")
    for name, settings, cause in [
        ("model.onnx", {}, "must end in"),
        ("model.gvk", {"threads": 2}, "threads cannot be given"),
        ("model.gvk", {"device": "no such device"}, "no such device"),
        ("model.gvk", {"initial_state": 0}, "state_as_io=True"),
    ]:
        with pytest.raises(graftc.Refusal, match=cause):
            graftc.load(name, **settings)


@pytest.mark.parametrize(
    ("file", "cure"),
    [
        ("model.tflite", "pip install ai-edge-litert"),
        ("model.circle", "pip install onert"),
        ("model.gvk", "mesa-vulkan-drivers"),
    ],
)
def test_a_missing_runtime_is_named(dense, file, cure):
    dense.save(file)
    script = (
        "import sys, graftc; sys.modules.update(onert=None, ai_edge_litert=None);"
        f"graftc.load('{file}')"
    )
    no_driver = os.environ | {"VK_ICD_FILENAMES": "none.json", "VK_DRIVER_FILES": "none.json"}
    done = subprocess.run([sys.executable, "-c", script], env=no_driver, capture_output=True)
    assert cure in done.stderr.decode().split("graftc.Refusal: ")[1]
