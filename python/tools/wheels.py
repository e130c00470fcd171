"""Builds the program, and a wheel around it. pip calls this as the package's build backend (PEP 517).

A wheel here is a few Python files and one static binary, so it takes only the standard library, and any machine can
build the wheel of every system.
"""

import base64
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "python" / "src"
PROJECT: dict[str, Any] = tomllib.loads((ROOT / "python" / "pyproject.toml").read_text("utf-8"))["project"]
VERSION: str = PROJECT["version"]
NAME = f"mixden-{VERSION}"

# The binary needs no C library, so one wheel serves glibc and musl alike. Go itself needs macOS 12.
PLATFORMS = {
    "linux-amd64": "manylinux_2_17_x86_64.manylinux2014_x86_64.musllinux_1_1_x86_64",
    "linux-arm64": "manylinux_2_17_aarch64.manylinux2014_aarch64.musllinux_1_1_aarch64",
    "darwin-amd64": "macosx_12_0_x86_64",
    "darwin-arm64": "macosx_12_0_arm64",
    "windows-amd64": "win_amd64",
    "windows-arm64": "win_arm64",
}

# These leave out what the program never calls: Arrow's own JSON library, and HTTP/2, which Go speaks only over TLS.
TAGS = "-tags=arrow_json_stdlib,nethttpomithttp2"


def go(*arguments: str, **environment: str) -> str:
    if not shutil.which("go"):
        sys.exit("Building mixden needs Go on PATH. A released wheel needs none.")
    command = ["go", *arguments]
    return subprocess.check_output(command, cwd=ROOT, env=os.environ | environment, encoding="utf-8")


def this_system() -> str:
    return "-".join(go("env", "GOOS", "GOARCH").split())


def program_name(system: str) -> str:
    return "mixden.exe" if system.startswith("windows") else "mixden"


def build_program(system: str) -> bytes:
    """Return the stripped static binary for a key of PLATFORMS. The same source and Go always give the same bytes."""
    goos, goarch = system.split("-")
    linker = f"-ldflags=-s -w -X {go('list', '-m').strip()}/internal/cli.release=v{VERSION}"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mixden")
        flags = ["-trimpath", "-buildvcs=false", TAGS, linker, "-o", str(path)]
        go("build", *flags, "./cmd/mixden", CGO_ENABLED="0", GOOS=goos, GOARCH=goarch)
        return path.read_bytes()


def write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    """Times are left out, so that equal files give an equal archive."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the mode counts
            entry.external_attr = (0o100755 if Path(name).stem == "mixden" else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def write_wheel(folder: Path, system: str, program: bytes, package: Mapping[str, bytes]) -> str:
    platform = PLATFORMS.get(system, "any")  # elsewhere the wheel is built only to be installed at once
    tags = "".join(f"Tag: py3-none-{tag}\n" for tag in platform.split("."))
    files = {
        **package,
        f"{NAME}.data/scripts/{program_name(system)}": program,
        f"{NAME}.dist-info/METADATA": metadata().encode(),
        f"{NAME}.dist-info/WHEEL": f"Wheel-Version: 1.0\nGenerator: mixden\nRoot-Is-Purelib: false\n{tags}".encode(),
        f"{NAME}.dist-info/licenses/LICENSE": (ROOT / "LICENSE").read_bytes(),
    }
    record = f"{NAME}.dist-info/RECORD"
    lines = [f"{name},sha256={digest(content)},{len(content)}\n" for name, content in files.items()]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    name = f"{NAME}-py3-none-{platform}.whl"
    write_zip(folder / name, files)
    return name


def digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()


def package_files() -> dict[str, bytes]:
    paths = sorted(path for path in SOURCE.glob("*/*") if path.suffix in (".py", ".typed"))
    return {path.relative_to(SOURCE).as_posix(): path.read_bytes() for path in paths}


def metadata() -> str:
    lines = [
        "Metadata-Version: 2.4",
        "Name: mixden",
        f"Version: {VERSION}",
        f"Summary: {PROJECT['description']}",
        f"License-Expression: {PROJECT['license']}",
        "License-File: LICENSE",
        f"Requires-Python: {PROJECT['requires-python']}",
        "Description-Content-Type: text/markdown",
        *(f"Requires-Dist: {requirement}" for requirement in PROJECT["dependencies"]),
    ]
    for extra, requirements in PROJECT["optional-dependencies"].items():
        lines.append(f"Provides-Extra: {extra}")
        lines += [f'Requires-Dist: {requirement}; extra == "{extra}"' for requirement in requirements]
    return "\n".join([*lines, "", (ROOT / "docs" / "python.md").read_text("utf-8")])


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    system = this_system()
    return write_wheel(Path(wheel_directory), system, build_program(system), package_files())


def build_editable(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    """Edits to the Python take effect at once. After one to the Go, install again."""
    system = this_system()
    return write_wheel(Path(wheel_directory), system, build_program(system), {"mixden.pth": f"{SOURCE}\n".encode()})


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """The source is the whole of the last commit, since the program is built from it."""
    path = Path(sdist_directory, f"{NAME}.tar.gz").resolve()
    with tempfile.TemporaryDirectory() as folder:
        description = Path(folder, "PKG-INFO")
        description.write_text(metadata(), "utf-8")
        options = [f"--prefix={NAME}/", f"--add-file={description}", f"--output={path}"]
        subprocess.run(["git", "archive", *options, "HEAD"], cwd=ROOT, check=True)
    return path.name
