"""Every example in the manual runs, each page in a folder of its own that `textop demo` filled.

A block with a title is saved as that file. `<!-- not run -->` before a block leaves it out.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
NODE_MODULES = ROOT / "tests" / "runtimes" / "node_modules"
BLOCK = re.compile(
    r'^(<!-- not run -->\s*)?```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    subprocess.run([sys.executable, "-m", "textop", "demo", "--folder", folder], check=True)
    return folder


@each_page
def test_examples_run(page, demo, tmp_path, monkeypatch):
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "NODE_PATH": str(NODE_MODULES),
        # An example's `pip install` uses no network and changes only this folder.
        "PYTHONPATH": str(tmp_path / "installed"),
        "PIP_TARGET": str(tmp_path / "installed"),
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one backwards
    }
    names = {"__name__": "example"}
    for is_left_out, language, title, code in BLOCK.findall(page.read_text("utf-8")):
        if is_left_out or (code.startswith("node ") and not NODE_MODULES.is_dir()):
            continue
        if title:
            Path(title).parent.mkdir(exist_ok=True)
            Path(title).write_text(code, "utf-8")
        elif language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "sh":
            subprocess.run(["bash", "-ec", code], env=environment, check=True)


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
