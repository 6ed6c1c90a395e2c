"""The tuner's callbacks and results."""

import numpy as np
import pytest

import kiln

SOURCE = "kernel void add(global int* x) { x[get_global_id(0)] += STEP; }"


def test_the_winner_is_right_and_is_stored(device):
    x, reports = device.zeros(64, "i4"), []
    space = dict(defines={"STEP": [1, 2, 3]}, groups=[8, 48, (16, 1)], name="right")

    def launch(queue, program, candidate):
        queue.launch(program["add"], candidate.apply(64), x)

    assert kiln.find_tuned(device, SOURCE, **space) is None
    result = kiln.tune(
        device,
        SOURCE,
        launch,
        **space,
        constraint=lambda candidate: candidate.defines["STEP"] < 3,
        check=lambda candidate: (x.read() == 2).all(),
        progress=reports.append,
        budget=600,
    )
    assert result.best.defines == {"STEP": 2} and result.best.group in [(8,), (16, 1)]
    assert not result.stored and result.time >= 0 and not x.read().any()
    assert [report.latest for report in reports] == result.trials
    assert (reports[0].best, reports[-1].best.candidate, reports[-1].total) == (
        None,
        result.best,
        6,
    )
    failures = {(t.candidate.defines["STEP"], t.candidate.group): t.failure for t in result.trials}
    assert failures[1, (8,)] == "wrong results" and "48" in failures[2, (48,)]

    again = kiln.tune(device, SOURCE, launch, **space)
    assert again.stored and again.best == result.best
    assert kiln.find_tuned(device, SOURCE, **space).best == result.best
    assert kiln.find_tuned(device, SOURCE, **space, validation="other") is None


@pytest.mark.parametrize("callback", ["launch", "check", "constraint", "progress"])
def test_an_exception_ends_the_search_and_leaves_the_data(any_device, callback):
    x = any_device.upload(np.arange(4, dtype="i4"))

    def interrupt(*_):
        raise KeyboardInterrupt

    callbacks = {"launch": lambda queue, program, _: queue.launch(program[0], 4, x)}
    with pytest.raises(KeyboardInterrupt):
        kiln.tune(any_device, SOURCE, defines={"STEP": [1]}, **callbacks | {callback: interrupt})
    assert x.read().tolist() == [0, 1, 2, 3]


def test_mistakes_are_named(any_device):
    x = any_device.zeros(4, "i4")

    def tune(launch=lambda queue, program, _: queue.launch(program[0], 4, x), **settings):
        kiln.tune(any_device, SOURCE, launch, **{"defines": {"STEP": [1]}, **settings})

    with pytest.raises(kiln.Error, match="give a list of values"):
        tune(defines={"STEP": "12"})
    with pytest.raises(
        kiln.Error, match="(?s)none of 1 candidates.*queue that the callback receives"
    ):
        tune(lambda queue, program, _: program[0](4, x))
    with pytest.raises(TypeError, match="returned None"):
        tune(check=lambda candidate: None)
