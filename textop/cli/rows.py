"""Commands that pick out rows for a person to read."""

from typing import Annotated, Any

from typer import Option

from textop.cli.parameters import (
    Data,
    Goal,
    Group,
    Ignore,
    Keep,
    SchemaFile,
    Seed,
    TableOutput,
    Text,
    Time,
    reads_table,
)
from textop.cli.terminal import count as counted
from textop.cli.terminal import say


@reads_table
def review(
    data: Data,
    goal: Goal,
    output: TableOutput = None,
    schema: SchemaFile = None,
    learner: Annotated[str, Option(metavar="NAME", help="As for `train`.")] = "auto",
    group: Group = None,
    folds: Annotated[int | None, Option(metavar="K", help="How many folds; by default 5.")] = None,
    keep: Keep = None,
    ignore: Ignore = None,
    text: Text = None,
    time: Time = None,
    seed: Seed = 0,
) -> None:
    """Rank the labels that are likeliest to be wrong, then the rows most worth labelling."""
    import pyarrow as pa

    from textop.analytics.review import review
    from textop.tables import write_table
    from textop.tables.writing.formats import check_table_path

    if output:
        check_table_path(output)
    found = review(
        data,
        goal,
        schema,
        learner=learner,
        group=group,
        folds=folds,
        keep=keep or [],
        ignore=ignore,
        text=text,
        time=time,
        seed=seed,
    )
    write_table([pa.Table.from_pandas(found, preserve_index=False)], output)
    known = int(found["actual"].notna().sum())
    say(f"First come {counted(known, 'row')} with a goal, the most doubtful at the top.")
    if known < len(found):
        say(f"Then come {len(found) - known:,} without one, the most worth labelling at the top.")
    say("The column `row` counts from 0.")


@reads_table
def similar(
    data: Data,
    to: Annotated[Any, Option(parser=str, metavar="ROWS", help="The table of new rows.")],
    count: Annotated[int, Option(metavar="K", help="How many past rows for each new one.")] = 5,
    output: TableOutput = None,
    schema: SchemaFile = None,
    goal: Annotated[
        str | None, Option(metavar="FIELD", help="A field to show, and not to compare by.")
    ] = None,
    keep: Keep = None,
    ignore: Ignore = None,
    text: Text = None,
) -> None:
    """Find the rows of a table that are most like each new row, and the words that they share."""
    from textop.analytics.similar import similar_batches
    from textop.tables import write_table

    found = similar_batches(
        data, to, count, schema, goal=goal, keep=keep or [], ignore=ignore, text=text
    )
    write_table(found, output)
    say("The columns `query` (a new row) and `row` (a past one) count from 0.")
