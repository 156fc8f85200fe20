"""The command that puts the analyses on one page."""

from pathlib import Path
from typing import Annotated

from typer import Option

from textop.cli.parameters import (
    Data,
    Goal,
    GoalClass,
    Group,
    Ignore,
    SchemaFile,
    Seed,
    Text,
    Time,
    reads_table,
)
from textop.cli.terminal import file_size, say


@reads_table
def report(
    data: Data,
    goal: Goal,
    output: Annotated[Path, Option("-o", "--output", help="The HTML file to write.")],
    schema: SchemaFile = None,
    goal_class: GoalClass = None,
    clusters: Annotated[
        int | None, Option(metavar="K", help="How many clusters; by default up to 8.")
    ] = None,
    learner: Annotated[str, Option(metavar="NAME", help="As for `train`.")] = "auto",
    group: Group = None,
    ignore: Ignore = None,
    text: Text = None,
    time: Time = None,
    seed: Seed = 0,
) -> None:
    """Write one HTML page: signals, profiles, clusters, a model's quality and example rows."""
    from textop.reporting.page import report

    report(
        data,
        goal,
        schema,
        output=output,
        goal_class=goal_class,
        clusters=clusters,
        learner=learner,
        group=group,
        ignore=ignore,
        text=text,
        time=time,
        seed=seed,
    )
    say(f"Wrote {output} ({file_size(output.stat().st_size)}). Open it in a browser.")
