"""The packages in plugins/ use no more of textop than an outsider's could."""

import ast
import subprocess
import sys

import pytest

import textop
import textop.plugin
import textop.testing
from tests.support import ROOT

PUBLIC = {
    "textop": {*textop.__all__, "__version__", "plugin", "testing"},
    "textop.plugin": set(textop.plugin.__all__),
    "textop.testing": {name for name in vars(textop.testing) if not name.startswith("_")},
}
PACKAGES = sorted(path.parent for path in (ROOT / "plugins").glob("*/__init__.py"))


def private_uses(source, package):
    """The names that the source takes from textop's inside, or from another plugin."""
    used = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            used += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            used += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) in PUBLIC:
            used.append(ast.unparse(node))
    allowed = {"textop", *(f"{module}.{name}" for module in PUBLIC for name in PUBLIC[module])}
    others = {"textop", *(path.name for path in PACKAGES)} - {package}
    return [name for name in used if name.split(".")[0] in others and name not in allowed]


@pytest.mark.parametrize("package", PACKAGES, ids=lambda path: path.name)
def test_a_plugin_uses_only_public_names(package):
    for file in package.rglob("*.py"):
        assert not private_uses(file.read_text("utf-8"), package.name), file


@pytest.mark.parametrize(
    "source",
    [
        "import textop.text",
        "from textop import linalg",
        "from textop.words.words import Words",
        "import textop\ntextop.registry.Registry()",
        "from textop_svd.lsa import Lsa",
    ],
)
def test_a_private_name_is_caught(source):
    assert private_uses(source, "textop_topics")


def test_loading_the_plugins_does_not_load_scikit_learn():
    script = (
        "import sys, textop_entities, textop_svd, textop_topics; exit('sklearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("package", PACKAGES, ids=lambda path: path.name)
def test_a_plugin_leaves_a_texts_reader_alone(package):
    assert not [file for file in package.rglob("*.py") if ".reader" in file.read_text("utf-8")]


def test_every_public_name_is_in_the_manual():
    manual = (ROOT / "docs" / "plugins.md").read_text("utf-8")
    assert not [name for name in textop.plugin.__all__ if f"`{name}`" not in manual]
