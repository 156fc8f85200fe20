"""The command line. Commands import their libraries when they run, so that --help is instant."""

import errno
import os
import signal
import sys
import threading
import warnings

import typer

from textop.cli import (
    about,
    clusters,
    comparison,
    demo,
    features,
    inspection,
    prescriptions,
    report,
    rows,
    scoring,
    serving,
    signals,
    training,
)
from textop.cli.terminal import discard_output, say, showing_progress
from textop.common.outputs import cant_write
from textop.errors import TextopError, TextopWarning

app = typer.Typer(
    help="Predict from tables with free text, and score from one ONNX file.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in (
    about.detect,
    features.fit,
    features.transform,
    training.train,
    scoring.score,
    training.evaluate,
    comparison.compare,
    inspection.inspect,
    signals.signals,
    signals.profiles,
    clusters.clusters,
    rows.review,
    rows.similar,
    prescriptions.prescribe,
    report.report,
    serving.serve,
    about.plugins,
    demo.demo,
):
    app.command()(command)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A user's mistake exits 2 with one plain message."""
    # Leaving by an exception, and not at once, removes temporary copies and unfinished outputs.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with warnings.catch_warnings(), showing_progress():
            warnings.simplefilter("once", TextopWarning)
            warnings.showwarning = _show_note
            app(arguments, prog_name="textop")
    except TextopError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except MemoryError:
        say("Error: out of memory. Use fewer rows, or lower maxVocabSize.")
        sys.exit(2)
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again when it flushes.
        discard_output()
        sys.exit(1)
    except Exception as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:  # files name their own
            discard_output()
            say(f"Error: {cant_write('to standard output', error)}")
            sys.exit(2)
        if os.environ.get("TEXTOP_DEBUG"):
            raise
        say(f"Error: textop failed with {type(error).__name__}: {error}")
        say("This is a fault in textop. Please report it; TEXTOP_DEBUG=1 shows where it happened.")
        sys.exit(1)


def _show_note(message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
    """A library's own warnings are for textop's authors."""
    if issubclass(category, TextopWarning) or os.environ.get("TEXTOP_DEBUG"):
        say(f"Note: {message}")
