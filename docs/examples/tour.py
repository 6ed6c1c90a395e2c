"""The examples of python.md, in its order."""

import logging
from pathlib import Path

import numpy as np

import kiln

device = kiln.open_device()

# Buffers.
grid = device.upload(np.arange(12, dtype="f4").reshape(4, 3).T)
assert grid.shape == (3, 4) and grid.dtype == np.float32
grid[0].fill(-1)  # A view of the first row.
assert grid.read(region=np.s_[:2, 2:]).tolist() == [[-1, -1], [7, 10]]

# Launches.
saxpy = device.build(Path("saxpy.cl"), defines={"T": np.float32})["saxpy"]
n = 1000
x, y = device.upload(np.ones(n, "f4")), device.zeros(n, "f4")
saxpy(kiln.at_least(n), a=0.5, x=x, y=y, n=n)
saxpy(n, 0.5, x, y, n, group=50)
try:
    saxpy(n, 0.5, device.upload(np.ones(n)), y, n)
except kiln.Error as error:
    print(error)
assert (y.read() == 1).all()

# Structs.
advance = device.build("""
    typedef struct { float2 place; float speed; } Car;
    kernel void advance(global Car* cars, float2 way) {
      cars[get_global_id(0)].place += cars[get_global_id(0)].speed * way;
    }""")[0]
cars = np.zeros(8, advance.parameter("cars").dtype)
cars["speed"] = 2
on_device = device.upload(cars)
advance(len(cars), on_device, (1, 0.5))
assert on_device.read()["place"][0].tolist() == [2, 1]

# Queues.
queue, transfers = device.queue(), device.create_queue()
pinned = device.allocate_host(n, "f4")
pinned[:] = 3
transfers.write_async(x, pinned)
queue.wait(transfers.mark())
seconds = queue.time(lambda: saxpy(n, 1, x, y, n))
assert seconds >= 0 and (y.read() == 4).all()

# Recordings.
recording = device.record(lambda queue: queue.launch(saxpy, n, 1, x, y, n))
recording.replay(times=2)
recording.set(a=-1)
recording.swap_buffers(x, y)
recording.replay()
assert (y.read() == 10).all() and (x.read() == -7).all()

# Images.
resize = device.build(Path("resize.cl"))["resize"]
small = device.upload_image(np.array([[[0, 0, 0, 255], [255] * 4]], "u1"), "rgba unorm8")
large = device.create_image((4, 1), "rgba f32")
resize(large.size, small, kiln.Sampler(filter="linear", normalized=True), large)
assert np.allclose(large.read()[0, :, 0], [0, 0.25, 0.75, 1], atol=0.01)


# Tuning.
def launch(queue: kiln.Queue, program: kiln.Program, candidate: kiln.Candidate) -> None:
    items = kiln.at_least(n // candidate.defines["CELLS"])
    queue.launch(program["diffuse"], candidate.apply(items), x, y, n)


best = kiln.tune(device, Path("heat.cl"), launch, defines={"CELLS": [1, 4]}, groups=[64]).best
diffuse = device.build(Path("heat.cl"), defines=best.defines)["diffuse"]
assert best.group == (64,)

# Bundles.
kiln.Bundle().add(Path("saxpy.cl"), device, defines={"T": "float"}).save("kernels.kiln")
program = kiln.Bundle.load("kernels.kiln").build(device, "saxpy", {"T": "float"})
assert "saxpy" in program

# Logs and traces.
kiln.set_log_callback(lambda level, message: getattr(logging, level)(message))
with kiln.trace("trace.json"):
    saxpy(n, 1, x, y, n)
kiln.set_log_callback(None)
assert "saxpy" in Path("trace.json").read_text()
