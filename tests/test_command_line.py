"""What every command promises: one plain message, safe outputs, quick refusals, light imports."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

import textop
from textop.cli import main
from textop.demo import write_files

FILES = {
    "word.csv": "order,machine,hours,notes\n1,loader,5,leak\n2,loader,many,leak\n",
    "short.csv": "order,machine,notes\n1,loader,leak\n",
    "same.csv": "hours,costly\n1,true\n2,true\n3,true\n",
    "strict.yaml": "- {fieldName: notes, opType: TEXT, text: {minDocumentFrequency: 0.9}}",
    "misspelt.yaml": "- {fieldName: notes, opType: TEXT, text: {maxVocabSise: 5}}",
}
MISTAKES = {
    "score model.onnx word.csv -o kept.csv": ["hours", "row 2", "many"],
    "score model.onnx short.csv -o kept.csv": ["hours"],
    "score word.csv word.csv -o kept.csv": ["word.csv", "textop"],
    "score model.onnx absent.csv -o kept.csv": ["absent.csv"],
    "score model.onnx kept.csv -o ./kept.csv": ["kept.csv", "input"],
    "score word.csv model.onnx -o kept.csv": ["model.onnx", "model first"],
    "fit workorders.csv -o kept.txt": ["kept.txt", "another kind of file"],
    "train same.csv --goal costly -o kept.onnx": ["costly"],
    "train workorders.csv --goal costy -o kept.onnx": ["costy", "costly"],
    "train workorders.csv --goal costly --learner lineer -o kept.onnx": ["lineer", "linear"],
    "fit workorders.csv --schema strict.yaml -o kept.onnx": ["notes", "minDocumentFrequency"],
    "fit workorders.csv --schema misspelt.yaml -o kept.onnx": ["notes", "maxVocabSize"],
}
TEXT = "- {fieldName: notes, opType: TEXT, text: %s}"
DISTINCT_WORDS = "notes\n" + "".join(f"a{at} b{at}\n" for at in range(60_000))
PAST_A_LIMIT = {
    "a text": (
        "fit t.csv -o o.onnx",
        "notes\nleak\n" + "oil leak " * 1_200_000,
        TEXT % "{}",
        "10 MB",
    ),
    "terms": (
        "fit t.csv -o o.onnx",
        "notes\nleak",
        TEXT % "{maxVocabSize: 1000000000}",
        "maxVocabSize",
    ),
    "nesting": ("fit t.csv -o o.onnx", "notes\nleak", "[" * 100_000 + "]" * 100_000, "nest"),
    "dense output": (
        "fit t.csv -o f.onnx; transform f.onnx t.csv -o o.csv",
        DISTINCT_WORDS,
        TEXT % "{maxVocabSize: null, minDocumentCount: 1}",
        ".npz",
    ),
    "classes": (
        "train t.csv --goal y -o o.onnx",
        "notes,y\n" + "".join(f"oil leak,c{at % 5000}\n" for at in range(50_000)),
        TEXT % "{}" + "\n- {fieldName: y, opType: CATEGORICAL}",
        "1,000",
    ),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    write_files(folder)
    for name, content in FILES.items():
        (folder / name).write_text(content)
    model = textop.train(folder / "workorders.csv", "costly", learner="linear", folds=1)
    model.save(folder / "model.onnx")
    return folder


def run_capped(command, folder, limits):
    def cap():
        for name, size in limits.items():
            resource.setrlimit(name, (size, size))

    arguments = [sys.executable, "-m", "textop", *command.split()]
    return subprocess.run(arguments, cwd=folder, preexec_fn=cap, capture_output=True, text=True)


@pytest.mark.parametrize("command", MISTAKES)
def test_a_mistake_gets_one_message_and_loses_nothing(command, folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    kept = folder / command.split()[-1]
    kept.write_text("before")
    with pytest.raises(SystemExit, match="2"):
        main(command.split())
    message = capsys.readouterr().err
    assert message.startswith("Error: ")
    assert [part for part in MISTAKES[command] if part not in message] == []
    assert kept.read_text() == "before"


def test_standard_input_is_an_input_too(folder):
    arguments = [sys.executable, "-m", "textop", "score", "model.onnx", "-", "-o", "word.csv"]
    with (folder / "word.csv").open() as table:
        done = subprocess.run(arguments, cwd=folder, stdin=table, capture_output=True, text=True)
    assert "also an input" in done.stderr


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_within_caps(limit, tmp_path):
    commands, table, schema, expected = PAST_A_LIMIT[limit]
    (tmp_path / "t.csv").write_text(table)
    (tmp_path / "s.yaml").write_text(schema)
    for command in commands.replace("t.csv", "t.csv --schema s.yaml", 1).split(";"):
        done = run_capped(command, tmp_path, {resource.RLIMIT_DATA: 2**32, resource.RLIMIT_CPU: 30})
    assert done.returncode == 2
    assert expected in done.stderr
    assert not list(tmp_path.glob("o.*"))


@pytest.mark.parametrize(
    "command", ["score model.onnx workorders.csv -o full.csv", "fit workorders.csv -o full.onnx"]
)
def test_a_full_disk_leaves_the_previous_output(command, folder):
    output = folder / command.split()[-1]
    output.write_text("before")
    done = run_capped(command, folder, {resource.RLIMIT_FSIZE: 10_000})
    assert done.returncode == 2
    assert output.name in done.stderr
    assert output.read_text() == "before"
    assert not list(folder.glob(".textop-*"))


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("--help", {"numpy", "pyarrow", "pandas", "pydantic", "onnxruntime", "sklearn"}),
        ("score model.onnx new_orders.csv", {"sklearn", "skl2onnx", "onnx", "scipy", "matplotlib"}),
    ],
)
def test_a_command_imports_only_what_it_needs(command, unwanted, folder):
    arguments = [sys.executable, "-X", "importtime", "-m", "textop", *command.split()]
    done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("command", [["plugins"], ["detect", "-"], ["--help"]])
def test_a_full_disk_gets_one_message(command):
    with Path("/dev/full").open("w") as full:
        arguments = [sys.executable, "-m", "textop", *command]
        done = subprocess.run(
            arguments, input="a\n1\n", stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("Error: Can't write to standard output")
    assert "Traceback" not in done.stderr


def test_a_terminated_command_leaves_no_copy_of_its_input(tmp_path):
    arguments, environment = (
        [sys.executable, "-m", "textop", "detect", "-"],
        {"TMPDIR": str(tmp_path)},
    )
    with subprocess.Popen(
        arguments, stdin=subprocess.PIPE, env=os.environ | environment
    ) as process:
        process.stdin.write(b"secret,row\n" * 100_000)  # more than a pipe holds
        process.stdin.flush()
        assert list(tmp_path.glob("textop-*"))
        process.terminate()
        assert process.wait(20) == 143
    assert not list(tmp_path.iterdir())
