"""The harness. A test that takes `device` runs once on each of KILN_TEST_DEVICES, or else on every
device found; a device that is named and missing is a failure."""

import functools
import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

import kiln

# Before Kiln first reads it. Child processes share it.
CACHE = tempfile.TemporaryDirectory(prefix="kiln-test-")
os.environ["KILN_CACHE_DIR"] = CACHE.name


@functools.cache
def selectors():
    named = [name for name in os.environ.get("KILN_TEST_DEVICES", "").split(",") if name]
    found = named or [info.selector for info in kiln.list_devices()]
    assert found, "there is no device to test"
    return found


@functools.cache
def opened(selector):
    return kiln.open_device(selector)


def pytest_generate_tests(metafunc):
    if "device" in metafunc.fixturenames:
        metafunc.parametrize("device", selectors(), indirect=True)


def pytest_terminal_summary(terminalreporter):
    """Lists skips as the other suites do, which is how scripts/test finds them."""
    for report in terminalreporter.stats.get("skipped", []):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        terminalreporter.write_line(f"skipped: {report.nodeid}: {reason}")


@pytest.fixture
def device(request):
    return opened(request.param)


@pytest.fixture
def any_device():
    """One device, for what does not depend on the backend."""
    return opened(selectors()[0])


def device_on(backend):
    for selector in selectors():
        if opened(selector).info.backend == backend:
            return opened(selector)
    pytest.skip(f"there is no {backend} device")


@pytest.fixture
def cuda():
    return device_on("cuda")


@pytest.fixture
def opencl():
    return device_on("opencl")


@pytest.fixture
def spirv():
    return device_on("spirv")


@pytest.fixture
def thorough():
    return os.environ.get("KILN_TEST_THOROUGH") == "1"


@pytest.fixture
def run_python(tmp_path):
    """Runs source in a new interpreter that has the same package, with more environment."""

    def run(source, **environment):
        path = os.pathsep.join([str(Path(kiln.__file__).parents[1]), str(Path(__file__).parent)])
        return subprocess.run(
            [sys.executable, "-B", "-c", textwrap.dedent(source)],
            env={**os.environ, "PYTHONPATH": path, **environment},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
        )

    return run
