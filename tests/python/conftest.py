import pytest
import torch
from torch.export import Dim

import graftc
from models import Pair, Total, layers


@pytest.fixture(autouse=True)
def seeded_in_an_empty_folder(tmp_path, monkeypatch):
    torch.manual_seed(0)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=[".gvk", ".tflite", ".circle", ".graft"])
def file(request):
    """A name for a file of each format."""
    return f"model{request.param}"


@pytest.fixture(scope="session")
def dense():
    """The program of `layers()`, with a dynamic batch."""
    shapes = ({0: Dim("batch", max=16)},)
    return graftc.convert(layers(), (torch.zeros(2, 64),), dynamic_shapes=shapes)


@pytest.fixture(scope="session")
def pair():
    rows = Dim("rows", min=3, max=8)
    inputs = torch.zeros(4, 3), torch.zeros(8, dtype=torch.int64)
    return graftc.convert(Pair(), inputs, dynamic_shapes={"x": {0: rows}, "ids": [2 * rows]})


@pytest.fixture(scope="session")
def total():
    return graftc.convert(Total(), (torch.ones(3),))
