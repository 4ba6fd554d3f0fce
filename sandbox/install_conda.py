"""Installs a list of conda-forge packages into a prefix, so that nobody needs conda itself."""

import asyncio
import sys
from pathlib import Path

from rattler import Subdir, VirtualPackage, install, solve


async def main(spec_file: Path, prefix: Path, platform: str = "linux-64") -> None:
    lines = (line.strip() for line in spec_file.read_text().splitlines())
    specs = [line for line in lines if line and not line.startswith("#")]
    platforms = [Subdir(platform), Subdir("noarch")]
    records = await solve(
        ["conda-forge"], specs, platforms=platforms, virtual_packages=VirtualPackage.detect()
    )
    await install(records, prefix, platform=platforms[0], show_progress=False)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:]))
