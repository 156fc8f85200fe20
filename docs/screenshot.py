"""`python docs/screenshot.py` makes report.png from the generated demo table. It needs Chromium."""

import os
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

import textop
from textop import demo

_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def chromium(page: Path, *flags: str) -> str:
    """What headless Chromium prints for a local file."""
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = ["chromium", *_FLAGS, *as_root, f"--user-data-dir={profile}", *flags]
        done = subprocess.run(
            [*command, page.as_uri()], capture_output=True, check=True, timeout=120
        )
    return done.stdout.decode()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        page, image = Path(folder, "report.html"), Path(folder, "report.png")
        textop.report(demo.work_orders(), demo.GOAL, demo.SCHEMA, output=page)
        chromium(page, "--hide-scrollbars", "--window-size=1180,842", f"--screenshot={image}")
        few_colours = Image.open(image).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
        few_colours.save(Path(__file__).with_name("report.png"), optimize=True)


if __name__ == "__main__":
    main()
