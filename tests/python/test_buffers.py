import gc
import random

import numpy as np
import pytest
from common import assert_same, refused

import kiln

RECORD = np.dtype([("a", "i1"), ("b", "f8"), ("c", "u2", (3,))], align=True)


def counted(*shape):
    return np.arange(np.prod(shape), dtype="i4").reshape(shape)


def records():
    return np.array([(i, i / 2, (i, 2, 3)) for i in range(6)], RECORD)


def test_arrays_come_back_as_they_went(device):
    cube = counted(3, 4, 5)
    arrays = [cube.astype(code) for code in "?bBhHiIlLqQefdFD"]
    arrays += [cube.T, cube[::2, ::-1, 1:], cube[:, 0, 0], np.asfortranarray(cube)]
    arrays += [np.broadcast_to(cube[0, 0], (2, 5)), np.frombuffer(bytes(range(9)), "i4", 2, 1)]
    arrays += [cube[:0], cube[:, :0], np.array(2.5), np.float32(3)]
    arrays += [records(), records()[::-2], records()["c"], records()[["a", "c"]], records()[0]]
    arrays += [np.ones((2, 3), kiln.vector("f4", 3)), np.zeros(2, "V3")]
    for array in arrays:
        buffer = device.upload(array)
        assert (buffer.shape, buffer.dtype) == (array.shape, array.dtype)
        assert (buffer.size, buffer.ndim, buffer.nbytes) == (array.size, array.ndim, array.nbytes)
        assert_same(buffer.read(), array)
        assert_same(np.asarray(buffer.copy()), array)


def test_other_byte_orders_keep_their_values(device):
    only_lanes = np.array([((1, 2),)], [("v", "f4", (2,))])
    for array in (counted(2, 3), records(), only_lanes):
        swapped = array.astype(array.dtype.newbyteorder())
        buffer = device.upload(swapped)
        assert_same(buffer.read(), array)
        buffer.fill(0)
        buffer.write(swapped)
        assert_same(buffer.read(np.zeros_like(swapped)), swapped)


def test_lists_and_bytes_upload(any_device):
    assert_same(any_device.upload([[1, 2]], "f4").read(), np.array([[1, 2]], "f4"))
    assert_same(any_device.upload(b"ab").read(), np.array([97, 98], "u1"))
    assert any_device.zeros(5, ("f4", 4)).shape == (5, 4)


@pytest.mark.parametrize("dtype", ["O", "U2", "M8[s]", "g", [("a", "O")]])
def test_what_a_device_cannot_hold_is_refused(any_device, dtype):
    with refused("cannot hold", str(np.dtype(dtype))):
        any_device.upload(np.zeros(2, dtype))


def test_bad_shapes_are_refused(device):
    for shape in (-1, (2, -2), 2.5, "3", None):
        with refused("shape"):
            device.allocate(shape, "f4")
    for shape in (2**50, (2**40, 2**40)):
        with refused(code="out_of_memory"):
            device.allocate(shape, "f4")


def test_a_transfer_that_does_not_fit_changes_nothing(device):
    buffer = device.upload(counted(2, 3))
    for values, word in [
        (np.zeros((2, 3), "f4"), "float32"),
        (counted(3, 2), "(3, 2)"),
        (counted(5), "(5,)"),
        ([[1, 2, 3], [4, 5, 6.5]], "6.5"),
        ([[1, 2, 3], [4, 5, 2**31]], "does not fit"),
    ]:
        with refused(word):
            buffer.write(values)
    with refused("float32"):
        buffer.read(np.zeros((2, 3), "f4"))
    with refused("can be written"):
        buffer.read(np.broadcast_to(np.int32(0), (2, 3)))
    with refused("int32", "uint32"):
        buffer.copy_to(device.allocate(6, "u4"))
    with refused("24 bytes"):
        buffer.copy_to(device.allocate(5, "i4"))
    with refused("0.5"):
        buffer.fill(0.5)
    assert_same(buffer.read(), counted(2, 3))


def test_transfers_take_lists_and_flat_or_strided_arrays(device):
    buffer = device.allocate((2, 3), "i4")
    buffer.write(range(6))
    out = np.zeros((3, 4), "i4")
    buffer.read(out[:, ::2].T)
    assert out[:, ::2].T.tolist() == [[0, 1, 2], [3, 4, 5]] and not out[:, 1::2].any()
    buffer.write(counted(12)[::-2])
    assert buffer.read().tolist() == [[11, 9, 7], [5, 3, 1]]


def test_fills_take_numbers_rows_and_records(device):
    rows = device.allocate((2, 3), "f4")
    rows.fill((1, 2, 0.5))
    assert rows.read().tolist() == [[1, 2, 0.5]] * 2
    buffer = device.allocate(2, RECORD)
    for value in ((1, 1, [1, 1, 1]), {"c": (1, 1, 1), "a": 1, "b": 1}, np.ones((), RECORD), 1):
        buffer.view("V1").fill(0)
        buffer.fill(value)
        assert_same(buffer.read(), np.ones(2, RECORD))
    with refused("300", "'a'"):
        buffer.fill((300, 1, (1, 1, 1)))


def test_views_share_memory_and_keep_it(device):
    buffer = device.upload(counted(4, 6))
    row = buffer[-1]
    buffer[1:3].reshape(-1, 4)[0] = 7
    buffer[0, 2:4] = [8, 9]
    buffer[2] = row
    buffer[3:, ::5] = -1
    expected = counted(4, 6)
    expected[1, :4], expected[0, 2:4], expected[2], expected[3:, ::5] = 7, [8, 9], expected[3], -1
    assert_same(buffer.read(), expected)
    assert_same(buffer.view("u2").read(), expected.view("u2"))
    assert buffer.view(kiln.vector("i4", 2)).shape == (4, 3)
    assert [len(part) for part in buffer] == [6] * 4 and row.offset_bytes == 72
    with refused("not contiguous"):
        buffer[:, 1]
    with refused("(5, 5)"):
        buffer.reshape(5, 5)
    with refused("24 bytes"):
        buffer.view("c16")
    with pytest.raises(IndexError):
        buffer[4]
    del buffer
    gc.collect()
    device.zeros((4, 6), "i4")
    assert_same(row.read(), expected[3])


def random_index(rng, length):
    if rng.random() < 0.25:
        return rng.randrange(-length, length)
    start = rng.choice([None, rng.randrange(length)])
    return slice(start, rng.choice([None, None, -1, length + 1]), rng.choice([1, 1, 2, 3]))


def test_regions_are_what_numpy_selects(device, thorough):
    rng = random.Random(1)
    for _ in range(500 if thorough else 40):
        host = counted(*(rng.randint(1, 5) for _ in range(rng.randint(1, 4))))
        buffer = device.upload(host)
        region = tuple(random_index(rng, length) for length in host.shape)
        part = np.array(host[region])
        assert_same(buffer.read(region=region), part)
        packed = device.allocate(part.shape, "i4")
        device.queue().copy(buffer, packed, region=region)
        assert_same(packed.read(), part)
        host[region] = -part
        buffer.write(np.array(-part), region=region)
        assert_same(buffer.read(), host)


def test_a_copy_crosses_devices(opencl, spirv):
    target = spirv.zeros(8, "i4")
    opencl.upload(counted(6)).copy_to(target)
    assert target.read().tolist() == [0, 1, 2, 3, 4, 5, 0, 0]


def test_a_dropped_buffer_goes_back_to_the_pool_at_once(device):
    gc.collect()
    before = device.pool_stats()
    buffer = device.allocate(1 << 16, "u1")
    assert device.pool_stats().used_bytes == before.used_bytes + buffer.nbytes
    del buffer
    assert device.pool_stats().used_bytes == before.used_bytes
    device.trim_pool()
    assert device.pool_stats().held_bytes == 0


def test_native_handles_are_wrapped(opencl):
    original = opencl.upload(counted(2, 3))
    wrapped = opencl.wrap_buffer(original.native_handle, (3, 2), "i4", owner=original)
    del original
    queue = opencl.wrap_queue(opencl.queue().native_handle)
    queue.fill(wrapped[0], 9)
    assert wrapped.read().tolist() == [[9, 9], [2, 3], [4, 5]]
    twin = kiln.wrap_device("opencl", opencl.native_handle, opencl.native_context)
    assert twin.name == opencl.name
