"""Programs that are compiled ahead of time."""

from __future__ import annotations

import _thread
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _native
from ._device import Device
from ._errors import Error
from ._parameter import Parameter
from ._program import Program
from ._source import Folder, Source, SourceLike, define_text, encoded, path_bytes


class BundledProgram(NamedTuple):
    """One program of a bundle. A name may appear several times, with other defines or languages."""

    name: str
    language: str
    defines: dict[str, str]
    targets: list[str]
    kernels: list[str]


class Bundle:
    """Programs compiled for any number of targets, with their source to fall back on.

    `Bundle()` is empty. Like a library, a bundle is code: load only those that you trust.
    """

    def __init__(self) -> None:
        self._held = _native.empty_bundle()
        self._adding = _thread.allocate_lock()

    @classmethod
    def load(cls, file: Folder) -> Bundle:
        """Reads a file from `save` or `kiln bundle`."""
        bundle = cls()
        bundle._held = _native.load_bundle(path_bytes(file))
        return bundle

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Bundle:
        """The bundle that `bytes(bundle)` gave."""
        bundle = cls()
        bundle._held = _native.parse_bundle(data)
        return bundle

    def add(self, source: SourceLike, target: Device | str, **settings: Any) -> Bundle:
        """Compiles for a device, or for a target that needs none, such as "cuda:sm_90" or "spirv".
        The settings are those of `Source`. Returns this bundle; a failure leaves it as it was."""
        if not isinstance(target, (Device, str)):
            raise Error(f"a target is a kiln.Device or a name such as 'cuda:sm_90', not {target!r}")
        device, name = (target, "") if isinstance(target, Device) else (None, target)
        with self._adding:
            self._held = _native.bundle_with(self._held, Source(source, **settings), device, name)
        return self

    def save(self, file: Folder) -> None:
        """Replaces the file atomically."""
        _native.save_bundle(self._held, path_bytes(file))

    @property
    def programs(self) -> list[BundledProgram]:
        """What it holds."""
        return [BundledProgram(*fields) for fields in _native.bundled_programs(self._held)]

    def build(
        self, device: Device, program: str | SourceLike, defines: Mapping[str, object] | None = None
    ) -> Program:
        """Loads the binary that suits the device, with no compiler, or else builds the source.

        Here a `str` is a program's name, which goes with exactly its defines. Given a `Path` or a
        `Source` instead, it also checks that the program was bundled from that source.
        """
        if not isinstance(program, str):
            source = Source(program, defines=defines)
            return _native.build_bundled(self._held, device, source, "", [])
        macros = [(key, encoded(define_text(key, value))) for key, value in (defines or {}).items()]
        return _native.build_bundled(self._held, device, None, program, macros)

    def __bytes__(self) -> bytes:
        return _native.bundle_bytes(self._held)

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return Bundle.from_bytes, (bytes(self),)

    def __repr__(self) -> str:
        names = dict.fromkeys(program.name for program in self.programs)
        return f"<kiln.Bundle of {', '.join(names) or 'no programs'}>"


class TargetKernel(NamedTuple):
    """A kernel of a `TargetProgram`. Its code is PTX or SPIR-V disassembly."""

    name: str
    parameters: tuple[Parameter, ...]
    local_memory: int
    code: str

    def __repr__(self) -> str:
        return f"<kiln.TargetKernel {self.name}({', '.join(map(str, self.parameters))})>"


class TargetProgram(NamedTuple):
    """A program to look at, from `build_for`. Its kernels go by name, in order of ID. The other
    fields are as for a `Program`."""

    kernels: dict[str, TargetKernel]
    name: str
    target: str
    origin: str
    log: str
    explanation: list[str]
    variable_names: list[str]

    def __repr__(self) -> str:
        return f"<kiln.TargetProgram '{self.name}' for {self.target}: {', '.join(self.kernels)}>"


def build_for(target: str, source: SourceLike, **settings: Any) -> TargetProgram:
    """Compiles for a target that need not be present, such as "cuda:sm_90" or "spirv"."""
    built = _native.build_for_target(Source(source, **settings), target)
    if built is None:
        raise Error(f"{target!r} selects a device, not a target; use open_device({target!r}).build")
    kernels = {
        name: TargetKernel(name, tuple(Parameter(*one) for one in parameters), *rest)
        for name, parameters, *rest in built[0]
    }
    return TargetProgram(kernels, *built[1:])
