from pathlib import Path

import torch

import kiln

device = kiln.open_device("cuda")
saxpy = device.build(Path("saxpy.cl"), defines={"T": "float"})["saxpy"]

x, y = torch.arange(4.0, device="cuda"), torch.ones(4, device="cuda")
saxpy(4, 2.0, x, y, 4)
assert y.sum().item() == 16

buffer = device.zeros(4, "f4")
tensor = torch.from_dlpack(buffer)
tensor += y
assert buffer.read().tolist() == [1, 3, 5, 7]
