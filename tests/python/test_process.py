"""Signals, threads and the end of the interpreter, each in a process of its own."""

from common import program_on

PRELUDE = """
    import os, signal, sys, threading
    import kiln, numpy as np
    from common import program_on
    device = kiln.open_device()
    spin, out = program_on(device)["spin"], device.zeros(1, "u4")
"""


def test_ctrl_c_ends_every_wait_and_then_the_process(device, run_python):
    program_on(device)
    # The work would take seconds on a GPU, and minutes on a CPU.
    # The signal comes from a thread that needs the GIL.
    child = run_python(
        PRELUDE
        + """
    signal.signal(signal.SIGINT, signal.default_int_handler)
    queue = device.create_queue()
    start = queue.mark()
    for _ in range(20 if device.info.is_gpu else 1):
        queue.launch(spin, 1 << 26, out, 60_000)
    end = queue.mark()
    waits = [out.read, lambda: out.write([1]), lambda: out.fill(1), out.copy, queue.finish,
             device.finish, end.wait, lambda: kiln.elapsed(start, end)]
    for wait in [*waits, None]:
        try:
            threading.Timer(0.02, os.kill, [os.getpid(), signal.SIGINT]).start()
            (wait or device.finish)()
        except KeyboardInterrupt:
            print("over" if end.done() else "interrupted", flush=True)
            if wait is None:
                raise
    """,
        KILN_DEVICE=device.selector,
    )
    assert child.stdout.split() == ["interrupted"] * 9, child.stderr
    assert child.stderr.endswith("KeyboardInterrupt\n") and child.returncode == -2


def test_the_interpreter_ends_cleanly_with_work_in_flight(device, run_python):
    program_on(device)
    child = run_python(
        PRELUDE
        + """
    def keep_busy(queue, started):
        while True:
            queue.launch(spin, 64, device.zeros(1, "u4"), 1000)
            queue.finish()
            started.set()

    for queue in (device.queue(), device.create_queue()):
        threading.Thread(target=keep_busy, args=[queue, started := threading.Event()],
                         daemon=True).start()
        started.wait()
    queue, large = device.create_queue(), device.zeros(1 << 22, "u1")
    recording = device.record(lambda queue: queue.launch(spin, 64, out, 60_000))
    cycle = [queue, recording, device.allocate_host(large.shape, "u1")]
    cycle.append(cycle)
    queue.replay(recording, 10)
    queue.read_async(large, cycle[2])
    queue.read_async(large)
    sys.exit(3)
    """,
        KILN_DEVICE=device.selector,
    )
    assert (child.returncode, child.stderr) == (3, "")


def test_importing_loads_no_backend_and_nothing_slow(run_python):
    child = run_python("""
        import sys, numpy
        before = set(sys.modules)
        import kiln
        print(*set(sys.modules) - before, open("/proc/self/maps").read())
    """)
    assert "kiln._native" in child.stdout and "libkiln" in child.stdout, child.stderr
    for name in ("concurrent", "dataclasses", "numpy.typing", "kiln-opencl", "kiln-spirv"):
        assert name not in child.stdout
