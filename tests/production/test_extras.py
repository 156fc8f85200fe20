"""Without an extra, the message names it; with one, it is imported only when it is used."""

import subprocess
import sys

import pytest

WITHOUT = "import sys; sys.modules.update(dict.fromkeys(['fastapi', 'dask', 'feast']))\n"


def run(code, *arguments, **options):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.mark.parametrize(
    ("command", "extra"),
    [("serve model.onnx", "serve"), ("score model.onnx orders.csv --scheduler unused", "dask")],
)
def test_a_command_names_its_extra(files, command, extra):
    done = run(WITHOUT + "from textop.cli import main; main()", *command.split(), cwd=files)
    assert done.returncode == 2
    assert done.stderr.endswith(f'pip install "textop[{extra}]"\n')
    assert done.stderr.count("\n") == 1


def test_the_core_needs_no_extra(files):
    code = "import textop; textop.fit('orders.csv', in_memory=False); import textop_feast"
    assert 'pip install "textop[feast]"' in run(WITHOUT + code, cwd=files).stderr
