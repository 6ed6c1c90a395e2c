"""The log, and traces."""

import json
import threading

import pytest

import kiln


@pytest.fixture
def messages():
    got = []
    kiln.set_log_callback(lambda *message: got.append(message))
    yield got
    kiln.set_log_callback(None)
    kiln.set_log_level("warning")


def test_the_callback_gets_what_the_level_allows(messages, capfd):
    kiln.set_log_level("info")
    for level in ("error", "info", "debug"):
        kiln.write_log(level, f"{level} %s é")
    kiln.set_log_callback(None)
    kiln.write_log("warning", "undone")
    assert messages == [("error", "error %s é"), ("info", "info %s é")]
    assert capfd.readouterr().err == "kiln: warning: undone\n"
    with pytest.raises(kiln.Error, match="'debug'"):
        kiln.set_log_level("verbose")


def test_no_message_of_other_threads_is_lost(messages):
    def log(level):
        for number in range(200):
            kiln.write_log(level, str(number))

    threads = [threading.Thread(target=log, args=[level]) for level in ("error", "warning")]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    kiln.set_log_callback(None)
    for wanted in ("error", "warning"):
        assert [int(text) for level, text in messages if level == wanted] == list(range(200))


def test_a_callback_may_fail_or_use_kiln_and_python_still_ends(run_python):
    ended = run_python(
        """
        import kiln
        def log(level, message):
            print(message, kiln.cache_options().mode)
            if message == "first":
                kiln.write_log("error", "second")
                raise ValueError("from the callback")
        kiln.set_log_callback(log)
        kiln.write_log("error", "first")
    """,
        KILN_CACHE="off",
    )
    assert (ended.returncode, ended.stdout) == (0, "first off\nsecond off\n")
    assert "ValueError: from the callback" in ended.stderr


def test_a_trace_shows_a_launch(device, tmp_path):
    kernel = device.build("kernel void put(global T* x) { *x = 7; }", defines={"T": "int"})[0]
    with kiln.trace(tmp_path / "trace.json"):
        kernel(1, device.zeros(1, "i4"))
    trace = json.loads((tmp_path / "trace.json").read_text())
    events = trace["traceEvents"] if isinstance(trace, dict) else trace
    assert [event["name"] for event in events if event.get("cat") == "kernel"] == ["put"]
    with pytest.raises(kiln.Error) as raised:
        kiln.start_trace(tmp_path / "absent" / "trace.json")
    assert raised.value.code == "io"
