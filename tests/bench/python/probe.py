"""One sample of `kiln-bench python`: probe.py ANSWER LIBRARY SELECTOR LANGUAGE SOURCE LAUNCHES.

Writes to the file ANSWER the seconds that so many launches take, or for 0 launches the monotonic
clock at the first result. Imports only what the library needs, since that is part of the time.
"""

import sys
import time
from collections.abc import Callable

import numpy as np

ITEMS = 32
ROUNDS = 5

# Launches so many times and waits; reads the first counter.
Ticker = tuple[Callable[[int], None], Callable[[], int]]


def with_kiln(selector: str, language: str, source: str) -> Ticker:
    import kiln

    device = kiln.open_device(selector)
    tick = device.build(source, language=language)["tick"]
    counters = device.upload(np.zeros(ITEMS, np.uint32))
    queue = device.queue()

    def launch(times: int) -> None:
        for _ in range(times):
            tick(ITEMS, counters, 1)
        queue.finish()

    return launch, lambda: int(counters.read()[0])


def with_cupy(selector: str, language: str, source: str) -> Ticker:
    import cupy

    cupy.cuda.Device(int(selector.partition(":")[2])).use()
    tick = cupy.RawKernel(source, "tick")
    counters = cupy.asarray(np.zeros(ITEMS, np.uint32))
    grid, block, one = (1,), (ITEMS,), np.uint32(1)
    stream = cupy.cuda.get_current_stream()

    def launch(times: int) -> None:
        for _ in range(times):
            tick(grid, block, (counters, one))
        stream.synchronize()

    return launch, lambda: int(counters.get()[0])


def measure(ticker: Ticker, launches: int) -> float:
    launch, counter = ticker
    launch(1)
    if counter() != 1:
        sys.exit("the first result is wrong")
    if launches == 0:
        return time.monotonic()

    times = []
    for _ in range(ROUNDS + 1):
        start = time.perf_counter()
        launch(launches)
        times.append(time.perf_counter() - start)
    if counter() != 1 + len(times) * launches:
        sys.exit("a launch was lost")
    return sorted(times[1:])[ROUNDS // 2]


def main(
    answer: str, library: str, selector: str, language: str, source: str, launches: str
) -> None:
    ticker = {"kiln": with_kiln, "cupy": with_cupy}[library](selector, language, source)
    seconds = measure(ticker, int(launches))
    with open(answer, "w") as out:
        print(seconds, file=out)


if __name__ == "__main__":
    main(*sys.argv[1:])
