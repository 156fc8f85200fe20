"""The command line. Commands import their libraries when they run, so that --help is instant."""

import os
import sys
import warnings

import typer

from textop.cli import (
    about,
    clusters,
    demo,
    features,
    inspection,
    prescriptions,
    report,
    scoring,
    serving,
    signals,
    training,
)
from textop.cli.terminal import say, showing_progress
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
    inspection.inspect,
    signals.signals,
    signals.profiles,
    clusters.clusters,
    prescriptions.prescribe,
    report.report,
    serving.serve,
    about.plugins,
    demo.demo,
):
    app.command()(command)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A user's mistake exits 2 with one plain message."""
    try:
        with warnings.catch_warnings(), showing_progress():
            warnings.simplefilter("once", TextopWarning)
            warnings.showwarning = lambda message, *_: say(f"Note: {message}")
            app(arguments, prog_name="textop")
    except TextopError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except MemoryError:
        say("Error: out of memory. Use fewer rows, or lower maxVocabSize.")
        sys.exit(2)
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
