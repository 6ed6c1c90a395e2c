import numpy as np
import pytest
from common import KERNELS, assert_same, program_on, refused

import kiln

SPAN = [("low", "i2"), ("high", "i2")]
SETTINGS = np.dtype([("dt", "f4"), ("steps", "i4")])
FIELDS = {
    "position": (("f4", (3,)), 0),
    "mass": ("f4", 16),
    "tag": ("i1", 20),
    "spans": ((SPAN, (2,)), 22),
    "id": ("i4", 32),
}


def particle(itemsize=48, **changes):
    """The kernel's Particle, with other fields. None leaves one out."""
    fields = {name: field for name, field in {**FIELDS, **changes}.items() if field}
    formats, offsets = zip(*fields.values(), strict=True)
    return np.dtype(dict(names=list(fields), formats=formats, offsets=offsets, itemsize=itemsize))


def test_the_kernel_gives_its_structs_dtype_after_a_cache_hit_too(device):
    program_on(device)
    device.clear_memory_cache()
    program = device.build(KERNELS, name="common")
    assert program.origin == "disk"
    assert [p.dtype for p in program["advance"].parameters] == [particle(), SETTINGS]
    with refused("-cl-kernel-arg-info", code="unsupported"):
        program["advance"].declared_type(0)


def test_structs_pass_in_buffers_and_by_value(device):
    advance, host = program_on(device)["advance"], np.zeros(2, particle())
    host["mass"], host["tag"], host["spans"]["high"] = [2, 4], -1, [0, 10]
    expected = host.copy()
    expected["position"], expected["id"] = [[1], [2]], 12
    record = np.array([(0.5, 3)], SETTINGS)
    swapped = record.astype(SETTINGS.newbyteorder())
    others = [record, record[0], record[0], swapped, record.tobytes(), record.view("f4,i4")[0]]
    for settings in [(0.5, 3), {"steps": 3, "dt": 0.5}, *others]:
        particles = device.upload(host)
        advance(2, particles, settings)
        assert_same(particles.read(), expected)


@pytest.mark.parametrize(
    "dtype",
    [
        particle(position=(("f4", (4,)), 0)),
        particle(position=(kiln.vector("f4", 3), 0)),
        particle(position=None, xy=("c8", 0), z=("f4", 8)),
        particle(mass=None, weight=("f4", 16)),
        particle(spans=(("i2", (2, 2)), 22)),
        particle(tag=("S1", 20), padding=("V12", 36)),
    ],
)
def test_the_same_layout_is_accepted_however_it_is_spelt(device, dtype):
    particles = device.zeros(1, dtype)
    program_on(device)["advance"](1, particles, (0, 3))
    assert particles.read()["id"] == 3


@pytest.mark.parametrize(
    ("dtype", "words"),
    [
        (particle(id=("f4", 32)), ["'id' as int32", "'id' as float32"]),
        (particle(id=("u4", 32)), ["'id' as uint32"]),
        (particle(mass=("f4", 12)), ["'mass'", "byte 16", "byte 12"]),
        (particle(mass=None), ["'mass'", "nothing"]),
        (particle(position=(("f4", (2,)), 0)), ["'position'", "byte 8"]),
        (particle(spans=((SPAN[::-1], (2,)), 22)), ["'spans[0].low'"]),
        (particle(spans=((SPAN, (1,)), 22)), ["'spans[1].low'"]),
        (particle(itemsize=36), ["48 bytes", "36"]),
        (np.dtype("f4"), ["float32", "structured"]),
    ],
)
def test_another_layout_is_refused_with_its_field(device, dtype, words):
    advance = program_on(device)["advance"]
    advance(0, device.zeros(1, particle()), (0, 0))
    with refused("Particle* particles", *words):
        advance(1, device.zeros(12, dtype), (0, 0))


def test_a_struct_by_value_is_checked_too(device):
    advance, particles = program_on(device)["advance"], device.zeros(1, particle())
    advance(0, particles, np.zeros(1, SETTINGS)[0])
    for settings, word in [
        (np.zeros(1, [("steps", "i4"), ("dt", "f4")])[0], "'dt'"),
        (np.zeros(2, SETTINGS), "one element"),
        ((0.5, 1.5), "'steps'"),
        ((0.5,), "2 values"),
        ({"dt": 1, "step": 1}, "'steps'"),
        (np.float64(1), "2 values"),
    ]:
        with refused("Settings settings", word):
            advance(1, particles, settings)


def test_unions_anonymous_structs_and_arrays_of_vectors(device):
    odd = program_on(device)["odd"]
    assert odd.parameter("odds").dtype.names == ("either", "a", "b", "corners")
    fields = [("either", "f4"), ("a", "u1"), ("b", "u1"), ("_", "V10"), ("corners", "f4", (2, 4))]
    odds = device.zeros(1, fields)
    odds.fill((2, 0, 5, [0] * 10, np.zeros((2, 4))))
    odd(1, odds)
    assert odds.read()["corners"][0, 1, 2] == 7
    with refused("'corners[1].z'"):
        odd(1, device.zeros(1, [*fields[:-1], ("corners", "f4", (2, 3)), ("__", "V8")]))


def check_cells(device, kernel):
    """For a kernel (Cell* cells, Cell one) that sets cells[0] = one."""
    cell = kernel.parameter("cells").dtype
    assert [cell.fields[name][1] for name in ("id", "pair", "weights")] == [0, 8, 16]
    cells = device.zeros(1, cell)
    kernel(1, cells, (1, (2, 3), (4, 5)))
    assert_same(cells.read(), np.array([(1, (2, 3), (4, 5))], cell))
    with refused("cells", "'pair'", "byte 8", "byte 4"):
        kernel(1, cells.view([("id", "i4"), ("pair", "f4", 2), ("weights", "f4", 3)]), cells.read())


def test_structs_of_glsl_are_checked(spirv):
    text = """#version 460
    layout(local_size_x = 1) in;
    struct Cell { int id; vec2 pair; float weights[2]; };
    layout(binding = 0) buffer Cells { Cell cells[]; };
    layout(push_constant) uniform Arguments { Cell one; };
    void main() { cells[0] = one; }"""
    check_cells(spirv, spirv.build(text, language="glsl")[0])


def test_structs_of_cuda_are_checked(cuda):
    text = """struct Cell { int id; float2 pair; float weights[2]; };
    extern "C" __global__ void k(Cell* cells, Cell one) { cells[0] = one; }"""
    check_cells(cuda, cuda.build(text, language="cuda")[0])
