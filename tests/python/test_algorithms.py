"""What the binding adds to the algorithms, which have their own tests."""

import numpy as np
from common import assert_same, refused

import kiln

NUMBERS = np.random.default_rng(1).integers(-1000, 1000, 3000, "i4")


def test_reduce_returns_a_number_or_writes_a_buffer(device):
    values = device.upload(NUMBERS.reshape(3, -1))
    assert_same(kiln.reduce(values), NUMBERS.sum(dtype="i4"))
    assert kiln.reduce(values, "max") == NUMBERS.max()
    assert kiln.reduce(values, "a ^ b") == np.bitwise_xor.reduce(NUMBERS)
    widened = kiln.Operator("add(a, b)", "1L << 40", "T add(T a, T b) { return a + b; }")
    wide = device.zeros(1, "i8")
    assert kiln.reduce(values, widened, out=wide, queue=device.create_queue()) is wide
    assert wide.read()[0] == 2**40 + int(NUMBERS.sum())


def test_scans_give_a_new_buffer_or_work_in_place(device):
    values, sums = device.upload(NUMBERS.reshape(3, -1)), NUMBERS.cumsum(dtype="i4")
    assert_same(kiln.inclusive_scan(values).read(), sums.reshape(3, -1))
    kiln.exclusive_scan(values, out=values)
    assert_same(values.read().ravel(), sums - NUMBERS)


def test_a_recorded_sort_moves_values_with_their_keys(device):
    keys, places = device.zeros(len(NUMBERS), "i4"), device.upload(np.arange(len(NUMBERS)), "i4")
    recording = device.record(lambda queue: kiln.sort(keys, places, queue=queue))
    keys.write(NUMBERS)
    recording.replay()
    assert_same(keys.read(), np.sort(NUMBERS))
    assert places.read().tolist() == np.argsort(NUMBERS, kind="stable").tolist()


def test_compact_takes_a_test_or_flags(device):
    values, odd = device.upload(NUMBERS), NUMBERS % 2 == 1
    assert_same(kiln.compact(values, "x & 1").read(), NUMBERS[odd])
    count = device.zeros(1, "u4")
    kept = kiln.compact(values, device.upload(odd), count=count)
    assert_same(kept.read()[: count.read()[0]], NUMBERS[odd])


def test_wrong_operands_are_refused(device):
    values = device.upload(NUMBERS)
    with refused("cannot sort a ndarray"):
        kiln.sort(NUMBERS)
    with refused("'values' has 2 elements"):
        kiln.sort(values, values.copy()[:2])
    with refused("OpenCL C text", "ufunc"):
        kiln.reduce(values, np.add)
    with refused("nonesuch", code="build_failed"):
        kiln.reduce(values, "a + nonesuch")
    with refused("uint32", "float32"):
        kiln.compact(values, count=device.zeros(1, "f4"))
    with refused("queue="):
        kiln.inclusive_scan(values, queue=device)
