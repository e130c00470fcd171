"""Builds a release: an archive of the program and a wheel for each system, and their checksums.

The version is that of python/pyproject.toml.
"""

import argparse
import gzip
import hashlib
import io
import sys
import tarfile
from collections.abc import Mapping
from pathlib import Path

import wheels

LARGEST_PROGRAM = 30_000_000  # bytes


def write_tar(path: Path, files: Mapping[str, bytes]) -> None:
    with gzip.GzipFile(path, "wb", compresslevel=6, mtime=0) as packed, tarfile.open(None, "w", packed) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            entry.mode = 0o755 if name == "mixden" else 0o644
            archive.addfile(entry, io.BytesIO(content))


def build(folder: Path, system: str) -> list[str]:
    """Write one system's files, and return their names."""
    program = wheels.build_program(system)
    print(f"{system}: {len(program) / 1e6:.1f} MB", flush=True)
    if len(program) > LARGEST_PROGRAM:
        sys.exit(f"the program has grown past {LARGEST_PROGRAM / 1e6:.0f} MB")
    files = {wheels.program_name(system): program, "LICENSE": (wheels.ROOT / "LICENSE").read_bytes()}
    suffix, write = (".zip", wheels.write_zip) if system.startswith("windows") else (".tar.gz", write_tar)
    archive = f"{wheels.NAME}-{system}{suffix}"
    write(folder / archive, files)
    return [archive, wheels.write_wheel(folder, system, program, wheels.package_files())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=wheels.ROOT / "release", help="the folder (default: release)")
    parser.add_argument("--system", action="append", choices=wheels.PLATFORMS, help="build only for this one")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    names = [name for system in options.system or wheels.PLATFORMS for name in build(options.output, system)]
    lines = [f"{hashlib.sha256((options.output / name).read_bytes()).hexdigest()}  {name}\n" for name in sorted(names)]
    (options.output / "SHA256SUMS").write_bytes("".join(lines).encode())


if __name__ == "__main__":
    main()
