"""Another library's arrays and streams, on the stand-in for the CUDA driver, whose memory is the
host's. The capsules are made with ctypes from DLPack's specification."""

import ctypes as c
import dataclasses
import math

import numpy as np

driver = c.CDLL("libcuda.so.1")
driver.take_calls.restype = c.c_char_p


class Tensor(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    ]


Deleter = c.CFUNCTYPE(None, c.c_void_p)  # Called without the GIL.


class Unversioned(c.Structure):
    _fields_ = [("tensor", Tensor), ("context", c.c_void_p), ("deleter", Deleter)]
    name, used = b"dltensor", b"used_dltensor"


class Versioned(c.Structure):
    _fields_ = [
        ("version", c.c_uint32 * 2),
        ("context", c.c_void_p),
        ("deleter", Deleter),
        ("flags", c.c_uint64),
        ("tensor", Tensor),
    ]
    name, used = b"dltensor_versioned", b"used_dltensor_versioned"


def python_function(name, result, *parameters):
    return c.PYFUNCTYPE(result, *parameters)((name, c.pythonapi))


new_capsule = python_function("PyCapsule_New", c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)
capsule_pointer = python_function("PyCapsule_GetPointer", c.c_void_p, c.py_object, c.c_char_p)
rename_capsule = python_function("PyCapsule_SetName", c.c_int, c.py_object, c.c_char_p)

lent = {}  # By address, each tensor whose deleter has yet to be called, and its array.


@Deleter
def give_back(address):
    del lent[address]


def work(stream):
    driver.cuMemsetD8Async(c.c_uint64(0), 0, c.c_size_t(0), c.c_void_p(stream))


def follow(later, earlier):
    event = c.c_void_p()
    driver.cuEventCreate(c.byref(event), 0)
    driver.cuEventRecord(event, c.c_void_p(earlier))
    driver.cuStreamWaitEvent(c.c_void_p(later), event, 0)
    driver.cuEventDestroy_v2(event)


def lengths(numbers):
    return None if numbers is None else (c.c_int64 * len(numbers))(*numbers)


@dataclasses.dataclass(eq=False)
class Array:
    """Of a library that Kiln does not know, which works on `stream`."""

    shape: tuple = (4,)
    element: tuple = (2, 32, 1)
    strides: tuple | None = None
    byte_offset: int = 0
    device: tuple = (2, 0)
    flags: int = 0
    version: tuple | None = (1, 1)

    stream = 7

    def __post_init__(self):
        address = c.c_uint64()
        size = math.prod(self.shape) * self.element[1] * self.element[2] // 8
        driver.cuMemAlloc_v2(c.byref(address), c.c_size_t(size + self.byte_offset + 1))
        self.base = address.value
        self.bytes = at_address(self.base + self.byte_offset, size)

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream, **newer):
        if newer and self.version is None:
            raise TypeError("unexpected keyword")
        assert stream > 0
        follow(stream, self.stream)
        shape, strides = lengths(self.shape), lengths(self.strides)
        fields = (self.device, len(self.shape), *self.element, shape, strides, self.byte_offset)
        kind = Versioned if newer else Unversioned
        managed = kind(tensor=Tensor(self.base, *fields), deleter=give_back)
        if newer:
            managed.version, managed.flags = self.version, self.flags
        lent[c.addressof(managed)] = (managed, self)
        return new_capsule(c.addressof(managed), kind.name, None)

    @property
    def loans(self):
        return sum(array is self for _, array in lent.values())


def at_address(address, size):
    return np.frombuffer((c.c_char * size).from_address(address), "u1")


def consume(capsule, kind):
    managed = kind.from_address(capsule_pointer(capsule, kind.name))
    rename_capsule(capsule, kind.used)
    return managed


class Timeline:
    """What a GPU would be bound to do of the calls since the last one of these was made.

    after: for each piece of work, in the order given, those that are sure to have ended before it.
    seen: those that the host has waited for.
    """

    def __init__(self):
        self.after, self.seen = [], set()
        streams, events = {}, {}
        for line in driver.take_calls().decode().splitlines():
            call, stream, event = line.split()
            earlier = streams.setdefault(int(stream) or 1, set())
            if call == "work":
                self.after.append(earlier | self.seen)
                earlier |= {len(self.after) - 1, *self.seen}
            elif call == "mark":
                events[event] = set(earlier)
            elif call == "wait":
                earlier |= events.get(event, set())
            else:
                self.seen |= earlier if call == "finish" else events.get(event, set())

    @property
    def is_serial(self):
        return all(before == set(range(at)) for at, before in enumerate(self.after))
