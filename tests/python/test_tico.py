"""Scripts for TICO, with only the name changed."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch

import graftc as tico
from models import Pair, layers

DIGITS = Path(__file__).parents[2] / "examples/digits/digits.pt2"


def test_convert_call_save_and_load():
    model, x = layers(), torch.randn(2, 64)
    circle = tico.convert(model, (x,), strict=True, config=tico.get_default_config())
    circle.save("model.circle")
    loaded = tico.CircleModel.load("model.circle")
    assert loaded.circle_binary == circle.circle_binary
    for run in (circle, loaded):
        torch.testing.assert_close(torch.from_numpy(run(x)), model(x))


def test_several_outputs_are_a_list():
    x, ids = torch.randn(2, 3), torch.arange(4)
    exported = torch.export.export(Pair(), (x,), {"ids": ids})
    results = tico.convert_from_exported_program(exported, profile="full")(x, ids=ids)
    torch.testing.assert_close([torch.from_numpy(y) for y in results], [*Pair()(x, ids).values()])
    assert type(results) is list


def test_settings_are_not_dropped_in_silence():
    config = tico.CompileConfigV1()
    config.legalize_causal_mask_value = True
    with pytest.warns(UserWarning, match="no effect: legalize_causal_mask_value"):
        tico.convert_from_pt2(DIGITS, config)


@pytest.mark.parametrize(
    "words",
    [
        ["graftc-pt2-to-circle", "-i", DIGITS, "-o", "model.circle"],
        ["graftc", "-i", DIGITS, "-o", "model.circle", "-v", "-c", "settings.yaml"],
        ["graftc", "--output=model.circle", f"--input={DIGITS}", "--verify"],
        [sys.executable, "-m", "graftc", "compile", DIGITS, "-o", "model.circle"],
    ],
)
def test_the_scripts_write_the_same_file(words):
    subprocess.run(words, check=True)
    assert Path("model.circle").read_bytes() == tico.convert_from_pt2(DIGITS).circle_binary


def test_the_scripts_end_with_the_status_of_the_command():
    assert subprocess.run(["graftc", "-i", "missing.pt2", "-o", "model.circle"]).returncode == 1
    assert subprocess.run(["graftc", "-i", DIGITS]).returncode == 2
