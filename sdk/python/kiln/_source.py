"""The recipe for a program."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _native
from ._dtypes import type_of
from ._errors import Error, choose

if TYPE_CHECKING:
    import pathlib

Folder: TypeAlias = "str | os.PathLike[str]"
Piece: TypeAlias = "str | bytes | os.PathLike[str]"
SourceLike: TypeAlias = "Source | Piece | Sequence[Piece]"

CHECKS = ("none", "bounds", "all")
LANGUAGES = {"opencl": "cl", "opencl_c": "cl", "cuda": "cu", "glsl": "comp", "spirv": "spv"}
SPIRV_MAGIC = b"\x03\x02\x23\x07"


def encoded(text: str | bytes) -> bytes:
    return text.encode(errors="surrogateescape") if isinstance(text, str) else bytes(text)


def path_bytes(path: Folder) -> bytes:
    if b"\0" in (name := os.fsencode(path)):
        raise Error(f"a path cannot hold a zero byte: {path!r}")
    return name


def define_text(name: str, value: object) -> str:
    """A define's value as source. Numbers are written exactly, and a dtype by its name there."""
    if isinstance(value, str):
        return value
    if value is None:
        return "1"
    if isinstance(value, (int, np.integer, np.bool_)):
        return str(int(value))
    if isinstance(value, (float, np.floating)):
        suffix = "f" if isinstance(value, (np.float32, np.float16)) else ""
        if not math.isfinite(value):
            return f"({0.0 if math.isnan(value) else math.copysign(1, value)}{suffix}/0.0{suffix})"
        return str(np.float32(value)) + suffix if suffix else repr(float(value))
    is_dtype = isinstance(value, np.dtype) or (
        isinstance(value, type) and issubclass(value, np.generic)
    )
    dtype: Any = value
    if is_dtype and (held := type_of(np.dtype(dtype))).scalar:
        return held.name
    raise Error(f"the define {name} cannot be {value!r}; give text, a number or a numeric dtype")


def piece_of(piece: object, name: str) -> tuple[bytes, bytes | None]:
    """The path of a file, or a name for diagnostics and the text."""
    if isinstance(piece, os.PathLike):
        return path_bytes(piece), None
    if not isinstance(piece, (str, bytes, bytearray, memoryview)):
        raise Error(f"a source is text, bytes or a pathlib.Path, not a {type(piece).__name__}")
    text = encoded(piece if isinstance(piece, str) else bytes(piece))
    if len(text) < 4096 and re.fullmatch(rb"(?!//)[^\n;{}#*]+\.(cl|cu|ptx|comp|glsl|spv|h)", text):
        raise Error(f"a str is source text; to build that file, pass pathlib.Path({piece!r})")
    return encoded(name), text


def several(given: Any) -> list[Any]:
    return [given] if isinstance(given, (str, os.PathLike)) else list(given)


@_native.adopt
class Source(_native.Source):
    """What to compile, and how. It never changes: `Source(source, defines=...)` makes another.

    source: a `str` of text, a `Path` of a file, `bytes` (of SPIR-V, say), a list of those to be
        joined in order, or a `Source` to add to. Files are read when it is built.
    defines: macros. A value is text, a number, a dtype (np.float32 gives `float`), or None for 1.
    include_folders: where `#include` looks.
    headers: texts for `#include`, by name.
    options: for the compiler, such as "-cl-fast-relaxed-math".
    name_expressions: CUDA C++ templates to instantiate as kernels, such as "scale<float, 4>".
    debug: keep line numbers for debuggers and profilers.
    checks: "bounds", or "all" (True), which adds races. The next wait raises what they find.
    name: of the program in bundles, traces and errors. By default, the file's.
    language: "cl", "cu", "ptx", "comp" (GLSL), "spv" or a plugin's own. By default, a file's
        extension, or OpenCL C.
    """

    __slots__ = ()

    def __new__(
        cls,
        source: SourceLike,
        *,
        defines: Mapping[str, object] | None = None,
        include_folders: Folder | Iterable[Folder] = (),
        headers: Mapping[str, str] | None = None,
        options: str | Iterable[str] = (),
        name_expressions: str | Iterable[str] = (),
        debug: bool = False,
        checks: str | bool | None = None,
        name: str = "",
        language: str = "",
    ) -> Source:
        base = source if isinstance(source, Source) else None
        given = [] if base else source if isinstance(source, (list, tuple)) else [source]
        if not base and not given:
            raise Error("a source needs at least one piece")
        language = LANGUAGES.get(language, language) or ""
        if not language and given and isinstance(given[0], bytes) and given[0][:4] == SPIRV_MAGIC:
            language = "spv"
        # Among files, text has no extension, so that the files give the language.
        label = f"{name or 'source'}.{language or 'cl'}"
        pieces = [
            piece_of(piece, label if len(given) == 1 else f"text {number}")
            for number, piece in enumerate(given, start=1)
        ]
        if not isinstance(defines or {}, Mapping):
            raise Error(f"defines is a dict of names and values, not a {type(defines).__name__}")
        return _native.make_source(
            base,
            pieces,
            [(key, encoded(define_text(key, value))) for key, value in (defines or {}).items()],
            [(path_bytes(key), encoded(text)) for key, text in (headers or {}).items()],
            [path_bytes(folder) for folder in several(include_folders)],
            several(options),
            several(name_expressions),
            bool(debug),
            choose("checks", "all" if checks is True else checks or "none", CHECKS),
            name or "",
            language,
        )

    @property
    def name(self) -> str:
        """The name that its program will have."""
        return _native.source_facts(self)[0]

    @property
    def language(self) -> str:
        """The extension of its language, such as "cl"."""
        return _native.source_facts(self)[1]

    def files(self) -> list[pathlib.Path]:
        """The files that a build would now read: its pieces, and the headers they could include."""
        import pathlib  # Slow to import, and otherwise needless.

        return [pathlib.Path(os.fsdecode(name)) for name in _native.files_of(self)]

    def __repr__(self) -> str:
        return f"<kiln.Source '{self.name}' in {self.language}>"
