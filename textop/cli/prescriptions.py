"""The command that asks what to change in each row."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from textop.cli.parameters import (
    Data,
    GoalClass,
    Json,
    Keep,
    Maximize,
    Minimize,
    ModelFile,
    TableOutput,
    reads_table,
)
from textop.cli.terminal import as_text, say, show
from textop.cli.terminal import count as counted

if TYPE_CHECKING:
    import pyarrow as pa


@reads_table
def prescribe(
    model: ModelFile,
    data: Data,
    lever: Annotated[
        list[str],
        Option(
            metavar="FIELD", help="A field to change, or FIELD=0:100, or FIELD=a,b; repeatable."
        ),
    ],
    maximize: Maximize = False,
    minimize: Minimize = False,
    goal_class: GoalClass = None,
    output: TableOutput = None,
    keep: Keep = None,
    as_json: Json = False,
) -> None:
    """Find the lever values that give each row its best prediction."""
    from textop.analytics.options import direction
    from textop.analytics.prescriptions import prescribe_batches
    from textop.tables import write_table
    from textop.tables.writing.plain import as_json as encode
    from textop.tables.writing.plain import plain_rows

    sign = direction(maximize or None, minimize or None)
    rows, totals, records = 0, {"original_score": 0.0, "optimized_score": 0.0}, list[Any]()

    def batches() -> Iterator["pa.Table"]:
        nonlocal rows
        for batch in prescribe_batches(model, data, lever, sign, goal_class, keep or []):
            rows += len(batch)
            for name in totals:
                totals[name] += batch[name].to_numpy().sum(dtype=float)
            if as_json:
                records.extend(
                    dict(zip(batch.column_names, r, strict=True)) for r in plain_rows(batch)
                )
            yield batch

    if as_json and not output:
        list(batches())
    else:
        write_table(batches(), output)
    if as_json:
        show(encode(records))
    before, after = (as_text(float(total / max(rows, 1))) for total in totals.values())
    moved = f": the mean score goes from {before} to {after}" if rows else ""
    say(f"Prescribed for {counted(rows, 'row')}{f' in {output}' if output else ''}{moved}.")
