"""Commands that read a model file."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Option

from textop.cli.parameters import Data, Keep, ModelFile, Scheduler, TableOutput, reads_table
from textop.cli.terminal import count, say

if TYPE_CHECKING:
    import pyarrow as pa


@reads_table
def score(
    model: ModelFile,
    data: Data,
    output: TableOutput = None,
    keep: Keep = None,
    important_fields: Annotated[
        int, Option(metavar="N", help="Add the N fields or phrases that moved each row most.")
    ] = 0,
    top: Annotated[
        int, Option(metavar="K", help="Add the K likeliest classes, with their probabilities.")
    ] = 0,
    scheduler: Scheduler = None,
) -> None:
    """Predict each row of a table with a file from `train`."""
    from textop.model import load
    from textop.modelfile.drift import Drift, drift_lines
    from textop.tables import write_table

    loaded, rows = load(model), 0
    drift = Drift(loaded.metadata)

    def scores() -> Iterator["pa.Table"]:
        nonlocal rows
        for batch in loaded.score_batches(
            data,
            keep=keep or [],
            important_fields=important_fields,
            top=top,
            drift=drift,
            scheduler=scheduler,
        ):
            rows += len(batch)
            yield batch

    write_table(scores(), output)
    say(f"Read as {data.description}.")
    if output:
        say(f"Wrote {count(rows, 'row')} to {output}.")
    for line in drift_lines(drift.summary()):
        say(line)
