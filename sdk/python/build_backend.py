"""What pip calls to build the package: CMake builds it, and this packs the result as a wheel.

It needs only the standard library, so pip has nothing to download, and a machine with no package
index can build it.
"""

import base64
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = tomllib.loads((HERE / "pyproject.toml").read_text("utf-8"))["project"]
RELEASE = f"{PROJECT['name']}-{PROJECT['version']}"
METADATA = "".join(
    f"{field}: {value}\n"
    for field, value in [
        ("Metadata-Version", "2.1"),
        ("Name", PROJECT["name"]),
        ("Version", PROJECT["version"]),
        ("Summary", PROJECT["description"]),
        ("Requires-Python", PROJECT["requires-python"]),
        *[("Requires-Dist", requirement) for requirement in PROJECT["dependencies"]],
    ]
)


def _cmake(*arguments: str | Path) -> None:
    if shutil.which("cmake") is None:
        sys.exit("building the package needs CMake 3.25 or later on PATH")
    if subprocess.run(["cmake", *arguments]).returncode != 0:
        sys.exit("CMake failed; its message is above")


def _built_files() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        build, root = Path(scratch, "build"), Path(scratch, "root")
        settings = [f"-DPython_EXECUTABLE={sys.executable}", "-DCMAKE_BUILD_TYPE=Release"]
        _cmake("-S", HERE, "-B", build, *settings, *shlex.split(os.environ.get("CMAKE_ARGS", "")))
        _cmake("--build", build)
        _cmake("--install", build, "--prefix", root, "--strip")
        files = sorted(file for file in root.rglob("*") if file.is_file())
        return {str(file.relative_to(root)): file.read_bytes() for file in files}


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    python = "cp" + sysconfig.get_config_var("py_version_nodot")
    tag = f"{python}-{python}{sys.abiflags}-{sysconfig.get_platform().replace('-', '_')}"
    info = f"{RELEASE}.dist-info"
    files = _built_files()
    files[f"{info}/METADATA"] = METADATA.encode()
    files[f"{info}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: kiln\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    )
    record = "".join(_record_line(*file) for file in files.items()) + f"{info}/RECORD,,\n"
    files[f"{info}/RECORD"] = record.encode()

    wheel = Path(wheel_directory, f"{RELEASE}-{tag}.whl")
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    sdist = Path(sdist_directory, f"{RELEASE}.tar.gz")
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(sdist, "w:gz") as archive:
        ignored = shutil.ignore_patterns("__pycache__", "dist", ".*")
        copy = shutil.copytree(HERE, Path(scratch, RELEASE), ignore=ignored)
        Path(copy, "PKG-INFO").write_text(METADATA, "utf-8")
        archive.add(copy, RELEASE)
    return sdist.name
