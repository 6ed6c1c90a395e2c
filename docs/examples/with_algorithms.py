import numpy as np

import kiln

device = kiln.open_device()

keys = device.upload(np.array([3, -1, 2, 0], "i4"))
kiln.sort(keys)
assert kiln.reduce(keys, "max") == 3
assert kiln.inclusive_scan(keys).read().tolist() == [-1, -1, 1, 4]
assert kiln.compact(keys, "x % 2 == 0").read().tolist() == [0, 2]
