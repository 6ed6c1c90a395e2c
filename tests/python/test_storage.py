"""Bundles and the disk cache."""

import pickle
import time

import numpy as np
import pytest

import kiln

SOURCE = "kernel void put(global T* x) { *x = 7; }"


@pytest.fixture
def own_cache(tmp_path):
    before = kiln.cache_options()
    kiln.set_cache_options(folder=tmp_path / "caché")
    yield tmp_path / "caché"
    kiln.set_cache_options(before)
    assert kiln.cache_options() == before


def test_a_saved_bundle_runs(device, tmp_path):
    file = tmp_path / "put.cl"
    file.write_text(SOURCE)
    kiln.Bundle().add(file, device, defines={"T": np.int32}).save(tmp_path / "put.kiln")
    bundle = pickle.loads(pickle.dumps(kiln.Bundle.load(str(tmp_path / "put.kiln"))))
    [(name, language, defines, targets, kernels)] = bundle.programs
    assert (name, language, defines, kernels) == ("put", "cl", {"T": "int"}, ["put"])
    assert targets[0].startswith(device.backend) and repr(bundle) == "<kiln.Bundle of put>"

    device.clear_memory_cache()
    program, x = bundle.build(device, "put", {"T": np.int32}), device.zeros(1, "i4")
    program["put"](1, x)
    assert (program.origin, x.read()[0]) == ("bundle", 7)
    assert bundle.build(device, file, {"T": "int"}).name == "put"

    file.write_text(SOURCE.replace("7", "8"))
    for program, defines, code in [
        ("put", None, "not_found"),
        (file, {"T": "int"}, "invalid_argument"),
    ]:
        with pytest.raises(kiln.Error) as raised:
            bundle.build(device, program, defines)
        assert raised.value.code == code


def test_a_bundle_that_is_damaged_or_missing_is_refused(tmp_path):
    with pytest.raises(kiln.Error) as raised:
        kiln.Bundle.from_bytes(bytes(kiln.Bundle())[:-1])
    assert raised.value.code == "bad_format"
    with pytest.raises(kiln.Error, match="absent.kiln"):
        kiln.Bundle.load(tmp_path / "absent.kiln")


def test_a_target_needs_no_device(spirv):
    program = kiln.build_for("spirv", SOURCE, defines={"T": "int"}, name="put")
    kernel = program.kernels["put"]
    assert "OpEntryPoint" in kernel.code and kernel.parameters[0].dtype == np.int32
    with pytest.raises(kiln.Error, match="selects a device"):
        kiln.build_for("spirv:0", SOURCE)

    bundle = kiln.Bundle().add(SOURCE, "spirv", defines={"T": "int"}, name="put")
    with pytest.raises(kiln.Error) as raised:
        bundle.add(SOURCE, "spirv", name="lacks T")
    assert raised.value.code == "build_failed" and len(bundle.programs) == 1
    assert bundle.build(spirv, "put", {"T": "int"}).origin == "bundle"


def test_the_cache_is_listed_checked_and_emptied(any_device, own_cache):
    def build():
        any_device.clear_memory_cache()
        return any_device.build(SOURCE, defines={"T": "int"}, name="put").origin

    assert (build(), build()) == ("compiled", "disk")
    [entry] = [entry for entry in kiln.list_cache() if entry.kind == "program"]
    assert (entry.name, entry.damage, own_cache in entry.file.parents) == ("put", "", True)
    assert abs(entry.last_used - time.time()) < 86400 and kiln.cache_stats().programs == 1

    entry.file.write_bytes(entry.file.read_bytes()[:-1])
    assert [damaged.key for damaged in kiln.verify_cache().damaged] == [entry.key]
    kiln.verify_cache(remove_damaged=True)
    assert (build(), kiln.prune_cache("1G").entries, kiln.prune_cache(0).programs) == (
        "compiled",
        0,
        1,
    )
    assert (build(), kiln.clear_cache().programs, kiln.cache_stats().entries) == ("compiled", 1, 0)


def test_options_change_one_at_a_time(own_cache):
    before = kiln.cache_options()
    kiln.set_cache_options(mode="readonly", max_bytes="1.5M", max_wait=0.25)
    assert kiln.cache_options() == before._replace(
        mode="readonly", max_bytes=3 << 19, max_wait=0.25
    )
    for wrong in [
        dict(mode="sometimes"),
        dict(max_bytes="big"),
        dict(max_bytes=-1),
        dict(max_wait=-1),
    ]:
        with pytest.raises(kiln.Error, match=str(*wrong.values())):
            kiln.set_cache_options(**wrong)
    with pytest.raises(kiln.Error, match="readonly|read-only"):
        kiln.clear_cache()
