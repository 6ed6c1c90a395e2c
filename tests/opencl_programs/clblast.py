"""CLBlast's own tests, which compare every precision, half too, with the reference BLAS."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from frame import Case, Host, Program, Skipped

TESTS = "usr/bin/clblast_test_x*"
# Routines where CLBlast 1.5.3 or its test is at fault. They fail on Intel's OpenCL too.
FAULTY_TESTS = {
    "iHAMAX": "it gives a 32-bit index the room of one half",
    "HAXPYBATCHED": "it reads its halves of alpha as floats, past their buffer's end",
    "HGEMMBATCHED": "it reads its halves of alpha as floats, past their buffer's end",
}


def check(host: Host, test: Path) -> None:
    outcome = host.on_kiln(test, variables={"OPENBLAS_NUM_THREADS": "1"})
    text = re.sub(r"\x1b\[[0-9;]*m", "", outcome.text)
    results = re.findall(r"the '(\w+)' routine.*?(?:(\d+) test\(s\) failed|\Z)", text, re.DOTALL)
    failed = [routine for routine, count in results if count != "0"]
    wrong = [routine for routine, count in results if not count] + [
        routine for routine in failed if routine not in FAULTY_TESTS
    ]
    outcome.require(not wrong, f"wrong or unfinished: {', '.join(sorted(set(wrong)))}")
    if failed:
        raise Skipped(f"{failed[0]} alone fails, since {FAULTY_TESTS[failed[0]]}")
    outcome.require_success()
    outcome.require("All tests skipped: Unsupported" not in text, "a precision was left out")
    if not re.search(r"\b[1-9]\d* test\(s\) passed", text):
        raise Skipped("it has no reference to compare with")


def cases(host: Host) -> Iterator[Case]:
    for test in [host.file(f"{TESTS}dot")] if host.quick else sorted(host.root.glob(TESTS)):
        yield Case(test.name.removeprefix("clblast_test_"), partial(check, host, test))


PROGRAM = Program("clblast", ["clblast-tests"], cases, [TESTS], in_quick_part=True)
