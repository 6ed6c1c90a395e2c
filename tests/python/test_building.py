import os
import struct
import threading

import numpy as np
import pytest
from common import program_on, refused

import kiln

SAXPY = """
kernel void saxpy(T a, global const T* x, global T* y, uint n) {
  size_t i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}
"""


def test_the_first_example_runs_from_text_and_from_a_file(device, tmp_path):
    path = tmp_path / "s\N{LATIN SMALL LETTER A WITH DIAERESIS}xpy file.cl"
    path.write_bytes(b"\xef\xbb\xbf" + SAXPY.replace("\n", "\r\n").encode())
    for text_or_path in (SAXPY, path):
        program = device.build(text_or_path, defines={"T": "float"})
        x, y = device.upload(np.arange(4, dtype="f4")), device.upload(np.ones(4, "f4"))
        program["saxpy"](4, 0.1, x, y, 4)
        np.testing.assert_allclose(y.read(), [1, 1.1, 1.2, 1.3], rtol=1e-6)
        assert program[0] is program["saxpy"]
    assert program.name == path.stem


def test_devices_are_listed_and_opened(device):
    listed = kiln.list_devices(device.backend)
    assert device.info in listed and listed.unavailable == {}
    assert kiln.open_device(device.selector) is kiln.open_device(device.info) is device
    assert "cl" in device.info.languages and device.info.memory >= device.info.max_allocation > 0
    vendor = device.fact("vendor_id")
    assert vendor is None if device.backend == "opencl" else vendor > 0
    with refused("'speed'", "'vendor_id'"):
        device.fact("speed")
    with refused("nonesuch", code="unavailable"):
        kiln.open_device("nonesuch")
    with refused("string"):
        kiln.open_device(0)


def test_kernels_are_found_by_name_and_id(device):
    program = program_on(device)
    names = [kernel.name for kernel in program]
    assert names == sorted(names) and len(program) == len(names) == 7
    assert program[np.int64(names.index("spin"))] is program.kernel("spin")
    assert "spin" in program and "spun" not in program
    assert program.device is program["spin"].device is device
    for key in ("spun", 7):
        with refused("'saxpy'", code="not_found"):
            program[key]
    with refused("-1", code="not_found"):
        program[-1]
    a, x, _, n = program["saxpy"].parameters
    assert (a.name, a.kind, x.type_name, x.kind, n.dtype) == (
        "a",
        "value",
        "float*",
        "buffer",
        "u4",
    )
    assert program["saxpy"].max_group_size >= 64 and len(program["saxpy"].code()) > 100


def test_settings_reach_the_compiler(device, tmp_path):
    (tmp_path / "folder.h").write_text("#define FROM_FOLDER 5\n")
    (tmp_path / "first.cl").write_text('#include "folder.h"\n#include "given.h"\n')
    text = """
    __attribute__((reqd_work_group_size(1, 1, 1)))
    kernel void k(global T* restrict out) {
      out[0] = FROM_FOLDER, out[1] = GIVEN, out[2] = WHOLE, out[3] = SINGLE, out[4] = FLAG + BARE;
      out[5] = OPTION, out[6] = sizeof(SINGLE), out[7] = ENDLESS, out[8] = TWICE(2);
    }"""
    source = kiln.Source(
        [tmp_path / "first.cl", text],
        defines={"T": np.float32, "WHOLE": np.int8(-3), "SINGLE": np.float32(0.1), "FLAG": True},
        include_folders=tmp_path,
        headers={"given.h": "#define GIVEN 6\n"},
        options=["-DOPTION=7", "-cl-kernel-arg-info"],
        name="settings",
    )
    more = {"BARE": None, "ENDLESS": -np.float32("inf"), "TWICE(x)": "(2 * (x))"}
    assert device.find_cached(source, defines=more, debug=True) is None
    program = device.build(source, defines=more, debug=True)
    out = device.zeros(9, "f4")
    program["k"](1, out)
    assert out.read().tolist() == [5, 6, -3, np.float32(0.1), 2, 7, 4, -np.inf, 4]
    assert (program.name, program.origin, program.checks) == ("settings", "compiled", "none")
    assert device.find_cached(source, defines=more, debug=True).origin == "memory"
    assert device.find_cached(source, defines=more) is None
    device.clear_memory_cache()
    assert device.build_async(source, defines=more, debug=True).result().origin == "disk"
    assert [p.name for p in device.build_all([source] * 2, defines=more, debug=True)] == [
        "settings"
    ] * 2
    assert set(source.files()) == {tmp_path / "first.cl", tmp_path / "folder.h"}
    kernel = program["k"]
    assert kernel.required_group_size == (1, 1, 1) and kernel.declared_type("out") == "float*"
    assert kernel.has_qualifier(0, "restrict") and not kernel.has_qualifier(0, "const")


def test_a_failed_build_says_why(device, tmp_path):
    with refused("broken.cl:2", "missing", code="build_failed"):
        device.build("\nkernel void k() { missing; }", name="broken")
    with refused("absent.cl", code="not_found"):
        device.build(tmp_path / "absent.cl")
    with refused("pathlib.Path('kernels/saxpy.cl')"):
        device.build("kernels/saxpy.cl")


@pytest.mark.parametrize(
    ("source", "settings", "word"),
    [
        (None, {}, "NoneType"),
        ([], {}, "piece"),
        (SAXPY, {"defines": {"T": [1]}}, "define T"),
        (SAXPY, {"defines": {"T": "a\nb"}}, "T"),
        (SAXPY, {"defines": ["T"]}, "dict"),
        (SAXPY, {"checks": "races"}, "'bounds'"),
        (SAXPY, {"include_folders": "a\0b"}, "zero byte"),
    ],
)
def test_bad_settings_are_refused(source, settings, word):
    with refused(word):
        kiln.Source(source, **settings)


def test_checks_name_the_line_of_a_fault(spirv):
    program = spirv.build("\nkernel void k(global int* a) { a[4] = 1; }", checks=True, name="over")
    assert program.checks == "all"
    program["k"](1, spirv.zeros(4, "i4"))
    with refused("over.cl:2", code="execution_failed"):
        spirv.finish()
    spirv.finish()


def test_units_link_and_variables_are_buffers(spirv):
    units = [
        "global int counts[2] = {3, 4}; int twice(int x) { return 2 * x; }",
        "extern global int counts[2]; int twice(int); kernel void k() { counts[1] = twice(5); }",
    ]
    assert spirv.check_unit(units[1], options="-cl-std=CL2.0") == ""
    program = spirv.link(units, options="-cl-std=CL2.0")
    program["k"](1)
    assert program.variable_names == ["counts"]
    assert program.variable("counts").read().tolist() == [3, 10]
    with refused("holds int"):
        program.variable("counts", "f4")


def check_scaling(device, kernel):
    values = device.upload(np.arange(4, dtype="f4"))
    kernel(4, values, 3)
    assert values.read().tolist() == [0, 3, 6, 9]


def test_glsl_builds(spirv):
    text = """#version 460
    layout(local_size_x_id = 0) in;
    layout(binding = 0) buffer Values { float values[]; };
    layout(push_constant) uniform Arguments { float factor; };
    void main() { values[gl_GlobalInvocationID.x] *= factor; }"""
    check_scaling(spirv, spirv.build(text, language="glsl")["main"])


def test_bytes_of_spirv_are_recognised(spirv):
    def words(opcode, *operands):
        return struct.pack(f"<{len(operands) + 1}I", (len(operands) + 1) << 16 | opcode, *operands)

    module = b"".join(
        [
            struct.pack("<5I", 0x07230203, 0x10000, 0, 5, 0),
            words(17, 1) + words(14, 0, 1),  # A shader with logical addresses.
            words(15, 5, 1, ord("k")) + words(16, 1, 17, 2, 1, 1),  # The kernel k, in groups of 2.
            words(19, 2) + words(33, 3, 2),  # void()
            words(54, 2, 1, 0, 3) + words(248, 4) + words(253) + words(56),  # Its empty body.
        ]
    )
    assert spirv.build(module)["k"].required_group_size == (2, 1, 1)


def test_cuda_and_ptx_build(cuda):
    text = "template <class T> __global__ void scale(T* values, T factor) {"
    text += "values[blockIdx.x * blockDim.x + threadIdx.x] *= factor; }"
    kernel = cuda.build(text, language="cuda", name_expressions="scale<float>")["scale<float>"]
    check_scaling(cuda, kernel)
    check_scaling(cuda, cuda.build(kernel.code(), language="ptx")[0])


def test_a_build_lets_other_threads_run(any_device, tmp_path):
    # The build cannot read its source until this thread has written it.
    os.mkfifo(pipe := tmp_path / "piped.cl")
    built = []
    builder = threading.Thread(target=lambda: built.append(any_device.build(pipe)))
    builder.start()
    pipe.write_text("kernel void k() {}")
    builder.join()
    assert built[0][0].name == "k"
