"""The manual's examples, which check their own results. test-docs holds the pages to them."""

import runpy
import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@pytest.fixture
def run_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "examples"))

    def run(name, device):
        monkeypatch.setenv("KILN_DEVICE", device.selector)
        assert runpy.run_path(name)["device"] is device
        return capsys.readouterr().out

    return run


def test_the_first_program(run_example, device):
    assert run_example("first_program.py", device) == "y = [1. 3. 5. 7.]\n"


def test_the_tour(run_example, device):
    assert "parameter 1 (float* x) was given a buffer of float64" in run_example("tour.py", device)


def test_the_example_with_algorithms(run_example, device):
    assert run_example("with_algorithms.py", device) == ""


def test_the_example_with_torch(run_example, cuda):
    pytest.importorskip("torch", reason="PyTorch is not installed")
    run_example("with_torch.py", cuda)
