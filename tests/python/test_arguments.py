import sys

import numpy as np
import pytest
from common import program_on, refused, saxpy_on

import kiln
from kiln import _arguments

INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]


@pytest.fixture(params=["native", "python"])
def launch(request):
    """Launches have two implementations, which must agree."""
    if request.param == "native":
        return lambda kernel, /, *given, **named: kernel(*given, **named)
    return lambda kernel, /, *given, **named: _arguments.launch(None, kernel, list(given), named)


def test_integers_fit_up_to_their_limits(device, launch):
    kernel, out = program_on(device)["integers"], device.zeros(8, "i8")
    for end, step in (("min", -1), ("max", 1)):
        limits = {name: getattr(np.iinfo(name), end) for name in INTEGERS}
        for wide in (limits["u8"], 5):
            launch(kernel, 1, out, **{**limits, "u8": wide})
            assert out.read()[:7].tolist() == list(limits.values())[:7]
            assert out.view("u8").read()[7] == wide
        for name in INTEGERS:
            with refused(f" {name})", str(limits[name] + step)):
                launch(kernel, 1, out, **{**dict.fromkeys(INTEGERS, 0), name: limits[name] + step})


def test_any_kind_of_number_takes_the_parameters_type(device, launch):
    saxpy, x, y = saxpy_on(device)
    twos = [2, 2.0, np.float16(2), np.float32(2), np.float64(2), np.int8(2), np.uint64(2)]
    twos += [np.array(2), np.array(2, ">f4"), np.longdouble(2)]
    for two in twos:
        y.fill(0)
        launch(saxpy, np.int64(4), two, x, y, two)
        assert y.read().tolist() == [0, 2, 0, 0]
    for a in (0.1, True, np.True_, 2**70, 3.4028235e38, -np.inf, np.nan):
        y.fill(0)
        launch(saxpy, 4, a, x, y, 2)
        np.testing.assert_equal(y.read()[1], np.float32(float(a)))


def test_a_wrong_argument_names_its_parameter_and_runs_nothing(device, launch):
    saxpy, x, y = saxpy_on(device)
    good = {"a": 1, "x": x, "y": y, "n": 4}
    launch(saxpy, 0, **good)
    for name, value, word in [
        ("a", 3.4028236e38, "too large"),
        ("a", 10**400, "too large"),
        ("a", 1j, "real"),
        ("a", "1", "str"),
        ("a", None, "None"),
        ("a", [1], "list"),
        ("a", np.ones(2, "f4"), "array"),
        ("a", x, "kiln.Buffer"),
        ("a", b"123", "3 bytes"),
        ("a", kiln.local(4), "LocalMemory"),
        ("n", 1.5, "whole"),
        ("n", np.float32(1.5), "whole"),
        ("n", np.nan, "nan"),
        ("n", np.int8(-1), "-1"),
        ("x", device.zeros(4, "f8"), "float64"),
        ("x", device.zeros(4, "i4"), "int32"),
        ("x", device.zeros(4, [("value", "f4")]), "value"),
        ("x", np.ones(4, "f4"), "device.upload"),
        ("x", [1.0], "kiln.Buffer"),
        ("x", 0, "None"),
    ]:
        with refused("'saxpy'", f" {name})", word):
            launch(saxpy, 4, **{**good, name: value})
    assert y.read().tolist() == [1] * 4


def test_a_buffer_of_another_device_is_refused(opencl, spirv):
    saxpy, _, y = saxpy_on(opencl)
    with refused("float* x", "another device"):
        saxpy(4, 1, spirv.zeros(4, "f4"), y, 4)


def test_arguments_go_by_name(device, launch):
    saxpy, x, y = saxpy_on(device)
    launch(saxpy, 4, 2, n=4, y=y, x=x)
    launch(saxpy, 4, 2, x, y, **{"".join(["n"]): 3}, queue=None, group=None)
    assert y.read().tolist() == [1, 5, 9, 7]
    for given, named, word in [
        ((), {}, "range"),
        ((4, 2, x, y), {}, "missing is uint n"),
        ((4, 2, x), {"n": 4, "group": 1}, "missing is float* y"),
        ((4, 2, x, y, 4, 4), {}, "given 5"),
        ((4, 2, x, y), {"m": 4}, "named 'm'"),
        ((4, 2, x, y), {"a": 4}, "'a' was given both"),
        ((4, 2, x, y, 4), {"queue": device}, "kiln.Queue"),
    ]:
        with refused("'saxpy'", word):
            launch(saxpy, *given, **named)
    with refused("kernel first"):
        device.queue().launch("saxpy", 4)


def test_pointers_take_views_vectors_and_plain_bytes(device, launch):
    skip = max(device.info.view_alignment // 4, 2)
    saxpy, x, y = saxpy_on(device, skip + 4)
    for given in (x[skip:], x[skip:].view("V1"), x[skip:].view("c8"), x[skip:].reshape(2, 2)):
        y.fill(0)
        launch(saxpy, 4, 1, given, y, 4)
        assert y[:4].read().tolist() == list(range(skip, skip + 4))
    launch(saxpy, 4, 1, x[:0], y[:0], 0)
    if device.info.view_alignment > 4:
        with refused("float* x", "alignment"):
            launch(saxpy, 4, 1, x[1:], y, 4)


def test_vectors_and_null_pointers(device, launch):
    kernel, out = program_on(device)["vectors"], device.zeros(2, kiln.vector("f4", 4))
    float3 = kiln.vector("f4", 3)
    threes = device.upload(np.array([(0, 0, 0), (0, 0, 9)], float3))
    for v in (
        (1, 2, 3),
        [1, 2.0, 3],
        np.arange(1, 4),
        np.arange(1, 5),
        np.array((1, 2, 3), float3),
    ):
        out.fill(0)
        launch(kernel, 1, out, threes, v, (4, -7), 5 + 6j)
        assert out.read().tolist() == [(1, 2, 3, 4), (5, 6, -7, 9)]
    launch(kernel, 1, out, None, (1, 2, 3), (4, 7), (5, 6))
    assert out.read()[1]["w"] == -1
    good = {"out": out, "threes": threes.view("f4").reshape(2, 4), "v": (0,) * 3, "w": (0, 0)}
    launch(kernel, 1, **good, c=0j)
    for name, value, word in [
        ("threes", device.zeros((4, 3), "f4"), "room of 4"),
        ("out", device.zeros(4, "c8"), "8 bytes"),
        ("out", device.zeros(2, kiln.vector("i4", 4)), "int4"),
        ("v", (1, 2), "3 values"),
        ("v", 1, "3 values"),
        ("w", (1, 2**31), "does not fit"),
        ("w", np.zeros((), kiln.vector("f4", 2)), "float32"),
    ]:
        with refused(f" {name})", word):
            launch(kernel, 1, **{**good, name: value}, c=0j)


def test_ranges_groups_and_local_memory(device, launch):
    kernel, out = program_on(device)["places"], device.zeros(9, "u4")
    scratch = kiln.local(64, "u4")

    def places(size, **named):
        launch(kernel, size, out, scratch, 5, **named)
        return out.read().tolist()

    assert places((4, 6), group=(2, 1)) == [4, 6, 1, 2, 1, 1, 2, 0, 5]
    assert places([4, 1, 3], group=2) == [4, 1, 3, 2, 1, 1, 3, 0, 5]
    assert places(kiln.Range(4, 2, offset=3)) == [4, 1, 1, 2, 1, 1, 1, 3, 5]
    assert places(kiln.at_least(5), group=2)[:4] == [6, 1, 1, 2]
    assert places(kiln.at_least(5, 3, group=2))[:2] == [6, 3]
    # The kernel's own parameter has the first claim on the name.
    launch(kernel, kiln.Range(2, 2), out, kiln.local(8), group=77)
    assert out.read()[8] == 77
    for size in (-1, (1, 2, 3, 4), (), 4.0, None, 2**64):
        with refused("'places'", "range"):
            places(size)
    with refused("'places'", "kiln.at_least"):
        places(5, group=2)
    for wrong, word in [(64, "kiln.local"), (out, "kiln.local"), (kiln.local(4, "f4"), "float")]:
        with refused("scratch", word):
            launch(kernel, 1, out, wrong, 0)
    with refused("local memory"):
        launch(kernel, 1, out, kiln.local(1 << 30), 0)


def test_a_usual_launch_runs_no_python_and_keeps_no_reference(device, monkeypatch):
    program, queue = program_on(device), device.queue()
    saxpy, x, y = saxpy_on(device)
    particles = device.zeros(1, program["advance"].parameter(0).dtype)
    settings = np.zeros(1, [("dt", "f4"), ("steps", "i4")])[0]
    out, scratch, size = device.zeros(9, "u4"), kiln.local(8), kiln.at_least(0)

    def launches():
        program["saxpy"](0, 0.1, x, y, 4)
        saxpy(size, np.float32(2), x, n=np.int64(4), y=y, queue=queue)
        queue.launch(saxpy, (0, 1), 1, x, y, 4, group=1)
        program["advance"](0, particles, settings)
        program["vectors"](0, y, None, (1, 2, 3), (4, 5), (6.5, 7))
        program["places"](0, out, scratch, 1)

    launches()
    watched = [x, x._allocation, saxpy, queue, settings, settings.dtype, scratch._argument, size]
    counts = list(map(sys.getrefcount, watched))
    monkeypatch.delattr(_arguments, "launch")
    launches()
    assert list(map(sys.getrefcount, watched)) == counts
