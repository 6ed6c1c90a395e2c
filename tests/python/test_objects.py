"""What users see of the objects themselves."""

import copy
import inspect
import pickle

import pytest
from common import program_on, refused, saxpy_on

import kiln


def test_reprs_say_what_and_where(device):
    saxpy, x, y = saxpy_on(device)
    event = device.queue().mark()
    event.wait()
    on = f"on {device.selector}"
    for value, text in [
        (device, f"<kiln.Device {device.selector}: {device.name}>"),
        (saxpy, f"<kiln.Kernel saxpy(float a, float* x, float* y, uint n) {on}>"),
        (saxpy.parameter("x"), "<kiln.Parameter float* x>"),
        (x.reshape(2, 2), f"<kiln.Buffer of float32, shape (2, 2), {on}>"),
        (x.view(kiln.vector("f4", 4)), f"<kiln.Buffer of float4, shape (1,), {on}>"),
        (device.queue(), f"<kiln.Queue {on}>"),
        (event, "<kiln.Event, done>"),
        (device.record(lambda q: q.launch(saxpy, 4, 1, x, y, 4)), f"of 1 launch {on}>"),
        (program_on(device), f"<kiln.Program 'common' {on}: advance, integers, odd,"),
        (kiln.at_least(4, 5, group=2), "kiln.Range((4, 5), group=2, round_up=True)"),
        (kiln.local(4, "f8"), "<kiln.LocalMemory of 32 bytes>"),
        (kiln.Source("", name="empty", language="cuda"), "<kiln.Source 'empty' in cu>"),
    ]:
        assert text in repr(value)


def test_everything_public_has_a_docstring():
    for name in kiln.__all__:
        value = getattr(kiln, name)
        assert value.__doc__, name
        for member_name, member in vars(value).items() if inspect.isclass(value) else ():
            is_code = inspect.isfunction(member) or isinstance(member, property)
            assert member_name.startswith("_") or not is_code or member.__doc__, member


def test_handles_cannot_be_made_empty(any_device):
    for kind in (kiln.Buffer, kiln.Device, kiln.Event, kiln.Kernel, kiln.Program, kiln.Queue):
        with pytest.raises(TypeError):
            kind()
        with pytest.raises(TypeError):
            object.__new__(kind)
    for duplicate in (copy.copy, pickle.dumps):
        with pytest.raises(TypeError):
            duplicate(any_device.zeros(1, "f4"))


def test_an_error_crosses_processes_with_its_code():
    error = pickle.loads(pickle.dumps(kiln.Error("lost", kiln.ErrorCode.device_lost)))
    assert (type(error), str(error), error.code) == (kiln.Error, "lost", "device_lost")


def test_what_is_no_handle_is_refused(any_device):
    with refused("two events", "1 and 2"):
        kiln.elapsed(1, 2)
    with refused("native handle", "-1"):
        any_device.wrap_buffer(-1, 4, "f4")
    with refused("native handle", "'stream'"):
        any_device.wrap_queue("stream")
