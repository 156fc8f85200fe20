"""The command that puts the analyses on one page."""

from pathlib import Path
from typing import Annotated

from typer import Option

from textop.cli.parameters import Data, Goal, GoalClass, Group, SchemaFile, Seed, reads_table
from textop.cli.terminal import file_size, say
from textop.outputs import check_writable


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
    seed: Seed = 0,
) -> None:
    """Write one HTML page: signals, profiles, clusters, a model's quality and example rows."""
    from textop.reporting.page import report

    check_writable(output)
    report(
        data,
        goal,
        schema,
        output=output,
        goal_class=goal_class,
        clusters=clusters,
        learner=learner,
        group=group,
        seed=seed,
    )
    say(f"Wrote {output} ({file_size(output.stat().st_size)}). Open it in a browser.")
