from pathlib import Path

import numpy as np

import kiln

device = kiln.open_device()
program = device.build(Path("saxpy.cl"), defines={"T": "float"})
x, y = device.upload(np.arange(4, dtype="f4")), device.upload(np.ones(4, "f4"))
program["saxpy"](4, 2.0, x, y, 4)  # The range, then the arguments.
print("y =", y.read())
