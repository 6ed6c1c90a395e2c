"""The search for the fastest defines and group size."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from . import _native
from ._device import Device
from ._dtypes import Shape, ShapeLike
from ._errors import Error, ErrorCode
from ._program import Program
from ._queue import Queue
from ._range import Range, RangeLike, extents, padded
from ._sharing import Allocation
from ._source import Source, SourceLike, define_text


class Candidate(NamedTuple):
    """One point of a search: the defines, with the values that were listed, and the group size,
    or None if none was listed. `device.build(source, defines=candidate.defines)` builds it."""

    defines: dict[str, Any]
    group: Shape | None

    def apply(self, size: RangeLike) -> Range:
        """That range with this group size."""
        work = size if isinstance(size, Range) else Range(size)
        return work if self.group is None else work.replace(group=self.group)


class Trial(NamedTuple):
    """A candidate's time in seconds, or else None and why it was dropped."""

    candidate: Candidate
    time: float | None
    failure: str


class TuningProgress(NamedTuple):
    """How many candidates have been tried, of how many. `best` is None until one has worked."""

    done: int
    total: int
    latest: Trial
    best: Trial | None


class TuningResult(NamedTuple):
    """The winner and its time in seconds; whether it was stored, in which case there are no
    trials; and how many candidates the budget left out."""

    best: Candidate
    time: float
    stored: bool
    untried: int
    trials: list[Trial]


Space: TypeAlias = Mapping[str, Iterable[object]]
Test: TypeAlias = Callable[[Candidate], object]
Fields: TypeAlias = tuple[Any, ...]


def values_by_text(name: str, values: Iterable[object]) -> dict[str, object]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise Error(
            f"cannot tune {name} over {values!r}: give a list of values, and put a fixed define "
            "in the kiln.Source"
        )
    return {define_text(name, value): value for value in values}


class Search:
    """What the native tuner calls back. With no `launch`, it only looks for a stored winner."""

    launch: Callable[[Queue, Program, Candidate], object] | None = None
    check: Test | None = None
    progress: Callable[[TuningProgress], object] | None = None

    def __init__(self, defines: Space | None, groups: Iterable[ShapeLike], constraint: Test | None):
        self.values = {key: values_by_text(key, each) for key, each in (defines or {}).items()}
        sizes = [extents("a group", group) for group in groups]
        self.groups = {padded(size, 1): size for size in sizes}
        self.constraint = constraint
        self.recorded: dict[object, Allocation] = {}

    def candidate(self, fields: Fields) -> Candidate:
        defines = {name: self.values[name][text] for name, text in fields[0].items()}
        return Candidate(defines, fields[1] and self.groups[tuple(fields[1])])

    def trial(self, fields: Fields) -> Trial:
        return Trial(self.candidate(fields[0]), *fields[1:])

    def allows(self, fields: Fields) -> bool:
        return self.constraint is None or bool(self.constraint(self.candidate(fields)))

    def passes(self, fields: Fields) -> bool:
        verdict = self.check is None or self.check(self.candidate(fields))
        if verdict is None:
            raise TypeError(
                "the tuner's check returned None; it says whether the results are right"
            )
        return bool(verdict)

    def record(self, queue: Queue, program: Program, fields: Fields) -> None:
        assert self.launch is not None
        queue._kept = self.recorded = {}
        self.launch(queue, program, self.candidate(fields))
        if any(allocation.shared for allocation in self.recorded.values()):
            from . import _dlpack

            _dlpack.wait_for_libraries(queue.device)

    def report(self, done: int, total: int, latest: Fields, best: Fields | None) -> None:
        if self.progress is not None:
            leader = self.trial(best) if best else None
            self.progress(TuningProgress(done, total, self.trial(latest), leader))

    def code_of(self, raised: BaseException) -> int | None:
        return list(ErrorCode).index(raised.code) + 1 if isinstance(raised, Error) else None

    def run(
        self,
        device: Device,
        source: SourceLike,
        name: str,
        validation: str,
        budget: float = 0,
        retune: bool = False,
    ) -> TuningResult | None:
        space = {key: list(texts) for key, texts in self.values.items()}
        found = _native.tune(
            device, name, Source(source), space, list(self.groups), budget, retune, validation, self
        )
        if found is None:
            return None
        best, time, stored, untried, trials = found
        return TuningResult(self.candidate(best), time, stored, untried, [*map(self.trial, trials)])


def tune(
    device: Device,
    source: SourceLike,
    launch: Callable[[Queue, Program, Candidate], object],
    *,
    name: str = "",
    defines: Space | None = None,
    groups: Iterable[ShapeLike] = (),
    constraint: Test | None = None,
    check: Test | None = None,
    budget: float = 30,
    progress: Callable[[TuningProgress], object] | None = None,
    retune: bool = False,
    validation: str = "",
) -> TuningResult:
    """Returns the stored winner, or else times the candidates and stores the fastest.

    launch(queue, program, candidate): gives the work to that queue, which records it. Every buffer
        and image that it uses is put back after each trial.
    name: tells apart workloads of one source.
    defines, groups: the values of each define, and group sizes. Every combination is a candidate,
        and that of the first values is tried first.
    constraint(candidate): false for one that is not worth building.
    check(candidate): called after the work has run once; false if the results are wrong.
    budget: seconds after which no trial starts, once one has worked.
    progress(TuningProgress): called after each trial.
    retune: search even if a winner is stored.
    validation: text that stands for what `check` expects; a winner stored with another is not used.

    An `Error` from `launch` or `check` drops the candidate. Any other exception ends the search.
    """
    if not callable(launch):
        raise Error("tune needs a function launch(queue, program, candidate)")
    search = Search(defines, groups, constraint)
    search.launch, search.check, search.progress = launch, check, progress
    result = search.run(device, source, name, validation, budget, retune)
    assert result is not None
    return result


def find_tuned(
    device: Device,
    source: SourceLike,
    *,
    name: str = "",
    defines: Space | None = None,
    groups: Iterable[ShapeLike] = (),
    constraint: Test | None = None,
    validation: str = "",
) -> TuningResult | None:
    """The winner that `tune` has stored, if any. Builds and runs nothing."""
    return Search(defines, groups, constraint).run(device, source, name, validation)
