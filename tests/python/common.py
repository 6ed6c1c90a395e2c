"""One program for most tests, since every build costs time on every device."""

import contextlib
import functools

import numpy as np
import pytest

import kiln

KERNELS = """
kernel void saxpy(float a, global const float* x, global float* y, uint n) {
  size_t i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}
kernel void integers(global long* out, char i1, uchar u1, short i2, ushort u2, int i4, uint u4,
                     long i8, ulong u8) {
  out[0] = i1, out[1] = u1, out[2] = i2, out[3] = u2, out[4] = i4, out[5] = u4, out[6] = i8;
  out[7] = u8;
}
kernel void vectors(global float4* out, global const float3* threes, float3 v, int2 w, float2 c) {
  out[0] = (float4)(v, w.x);
  out[1] = (float4)(c, w.y, threes ? threes[1].z : -1);
}
kernel void places(global uint* out, local uint* scratch, uint group) {
  scratch[get_local_id(0)] = group;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int axis = 0; axis < 3; ++axis) {
    out[axis] = get_global_size(axis), out[3 + axis] = get_local_size(axis);
  }
  out[6] = get_work_dim(), out[7] = get_global_offset(0), out[8] = scratch[0];
}
kernel void spin(global uint* out, uint rounds) {
  uint value = get_global_id(0);
  for (uint i = 0; i < rounds; ++i) value = (value ^ value >> 15) * 1664525u + 1;
  if (value == 7) *out = value;
}

typedef struct { short low, high; } Span;
typedef struct { float3 position; float mass; char tag; Span spans[2]; int id; } Particle;
typedef struct { float dt; int steps; } Settings;
kernel void advance(global Particle* particles, Settings settings) {
  global Particle* p = particles + get_global_id(0);
  p->position += p->mass * settings.dt;
  p->id += settings.steps + p->tag + p->spans[1].high;
}
typedef struct { union { int i; float f; } either; struct { uchar a, b; }; float3 corners[2]; } Odd;
kernel void odd(global Odd* odds) { odds->corners[1].z = odds->either.f + odds->b; }
"""


@functools.cache
def program_on(device):
    return device.build(KERNELS, name="common")


def saxpy_on(device, count=4):
    """The kernel, x = 0, 1, 2... and y = 1."""
    x, y = device.upload(np.arange(count, dtype="f4")), device.upload(np.ones(count, "f4"))
    return program_on(device)["saxpy"], x, y


@contextlib.contextmanager
def refused(*words, code="invalid_argument"):
    """Expects a kiln.Error of that kind, with all of the words."""
    with pytest.raises(kiln.Error) as caught:
        yield
    assert caught.value.code == code, caught.value
    for word in words:
        assert word in str(caught.value)


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert np.array_equal(actual, expected), (actual, expected)
