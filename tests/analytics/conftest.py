import pytest

from textop.cli import main


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs textop in an empty folder, and gives its exit code, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        with pytest.raises(SystemExit) as stopped:
            main(line.split())
        return stopped.value.code, *capsys.readouterr()

    return run
