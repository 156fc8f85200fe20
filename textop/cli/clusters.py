"""The command that asks what kinds of row a table holds."""

from pathlib import Path
from typing import Annotated

from typer import Option

from textop.cli.parameters import (
    Data,
    GoalClass,
    Ignore,
    Json,
    SchemaFile,
    Seed,
    Text,
    Time,
    reads_table,
)
from textop.cli.terminal import as_text, file_size, show, show_json, show_table
from textop.cli.terminal import count as counted
from textop.common.outputs import check_writable


@reads_table
def clusters(
    data: Data,
    count: Annotated[int, Option(metavar="K", help="How many clusters to make.")],
    schema: SchemaFile = None,
    output: Annotated[
        Path | None, Option("-o", "--output", help="An ONNX file to write, for `score`.")
    ] = None,
    goal: Annotated[
        str | None, Option(metavar="FIELD", help="Leave this field out, and average it in each.")
    ] = None,
    goal_class: GoalClass = None,
    text_weight: Annotated[float, Option(help="Above 1 leans toward the text.")] = 1.0,
    ignore: Ignore = None,
    text: Text = None,
    time: Time = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Group rows that are alike in their text and other fields."""
    from textop.analytics.clusters import clusters
    from textop.analytics.study import shorten

    if output:
        check_writable(output, ".onnx")
    model = clusters(
        data,
        count,
        schema,
        goal=goal,
        goal_class=goal_class,
        text_weight=text_weight,
        ignore=ignore,
        text=text,
        time=time,
        seed=seed,
    )
    if output:
        model.save(output)
    if as_json:
        show_json(model.summary.to_dict("records"))
        return
    for cluster in model.summary.to_dict("records"):
        size = f"{counted(cluster['rows'], 'row')} ({cluster['share']:.0%})"
        mean = f", {cluster.get('class', goal)} {as_text(cluster['mean'])}" if goal else ""
        lines = [
            *([("terms", ", ".join(cluster["terms"]))] if cluster["terms"] else []),
            *_under("traits", cluster["traits"]),
            *_under("typical", [shorten(row, 100) for row in cluster["typical"]]),
        ]
        show_table(["", ""], lines, f"Cluster {cluster['cluster']}: {size}{mean}")
    show(f"Clustered on {', '.join(model.inputs)}.")
    if output:
        show(f"Saved {output}: {file_size(len(model.content))}, checked on sample rows.")


def _under(heading: str, lines: list[str]) -> list[tuple[str, str]]:
    return [("" if at else heading, line) for at, line in enumerate(lines)]
