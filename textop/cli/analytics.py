"""Commands that ask what goes with a goal, what a table holds, and what to change."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from textop.cli.parameters import (
    Data,
    Goal,
    Json,
    Keep,
    ModelFile,
    SchemaFile,
    Seed,
    TableOutput,
    reads_table,
)
from textop.cli.terminal import as_text, file_size, say, show, show_json, show_table
from textop.cli.terminal import count as counted
from textop.outputs import check_writable

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

GoalClass = Annotated[
    str | None, Option(metavar="CLASS", help="The one class of the goal to look at.")
]
Group = Annotated[
    list[str] | None,
    Option(metavar="FIELD", help="Rows that share this field are not independent; repeatable."),
]
Maximize = Annotated[bool, Option("--maximize", help="Seek a high goal.")]
Minimize = Annotated[bool, Option("--minimize", help="Seek a low goal.")]

_SIGNALS_SHOWN, _VALUES_SHOWN = 20, 11


@reads_table
def signals(
    data: Data,
    goal: Goal,
    schema: SchemaFile = None,
    goal_class: GoalClass = None,
    top: Annotated[
        int | None,
        Option(metavar="N", help=f"List N; by default {_SIGNALS_SHOWN}, or all as JSON."),
    ] = None,
    merge: Annotated[bool, Option(help="Group near-duplicate terms under the strongest.")] = True,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Score every field and term by how much it tells about the goal."""
    from textop.analytics.signals import signals

    found = signals(data, goal, schema, goal_class=goal_class, top=top, merge=merge, seed=seed)
    if as_json:
        show_json(found.to_dict("records"))
        return
    shown = found.head(top or _SIGNALS_SHOWN).to_dict("records")
    figures = _figures(found)
    lines = [
        [
            s["label"],
            f"{s['score']:.4f}{'' if s['beyond_chance'] else ' ?'}",
            "" if s["term"] else s["value"],
            *(s[name] for name in figures),
            ", ".join(s["similar"][:2]),
        ]
        for s in shown
    ]
    show_table(["signal", "score", "value", *figures, "similar"], lines)
    for signal in (s for s in shown if not s["term"] and s["beyond_chance"]):
        least = sorted(value["rows"] for value in signal["values"])[-_VALUES_SHOWN:][0]
        values = [v for v in signal["values"] if v["rows"] >= least][:_VALUES_SHOWN]
        headers = ["value", *figures]
        show_table(headers, [[v[name] for name in headers] for v in values], signal["label"])
    show(f"{len(shown):,} of {counted(len(found), 'signal')}. A score is the share of the goal's")
    show("uncertainty that a signal removes; ? marks one that chance could give.")


@reads_table
def profiles(
    data: Data,
    goal: Goal,
    schema: SchemaFile = None,
    maximize: Maximize = False,
    minimize: Minimize = False,
    goal_class: GoalClass = None,
    count: Annotated[int, Option(metavar="N", help="The most profiles to list.")] = 10,
    depth: Annotated[int, Option(metavar="N", help="The most conditions in one.")] = 3,
    min_share: Annotated[float, Option(help="The least share of rows in one.")] = 0.005,
    rank: Annotated[str, Option(metavar="z|distance", help="What comes first.")] = "z",
    overlap: Annotated[bool, Option(help="Let a row count toward several profiles.")] = True,
    group: Group = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Find conditions whose rows have an unusually high or low goal."""
    from textop.analytics.profiles import profiles

    found = profiles(
        data,
        goal,
        schema,
        maximize=maximize or None,
        minimize=minimize or None,
        goal_class=goal_class,
        count=count,
        depth=depth,
        min_share=min_share,
        rank=rank,
        overlap=overlap,
        group=group,
        seed=seed,
    )
    if as_json:
        show_json(found.to_dict("records"))
    elif found.empty:
        show("No profile held up on rows that the search didn't see.")
    else:
        headers = ["profile", *_figures(found), "z", "held_out_mean"]
        lines = [[profile[name] for name in headers] for profile in found.to_dict("records")]
        show_table([name.replace("held_out_", "held-out ") for name in headers], lines)
        show("Each was found in half of the rows and confirmed in the held-out half.")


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
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Group rows that are alike in their text and other fields."""
    from textop.analytics.clusters import clusters
    from textop.analytics.study import shorten

    if output:
        check_writable(output)
    model = clusters(
        data, count, schema, goal=goal, goal_class=goal_class, text_weight=text_weight, seed=seed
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
            *_under("typical", [shorten(text, 100) for text in cluster["typical"]]),
        ]
        show_table(["", ""], lines, f"Cluster {cluster['cluster']}: {size}{mean}")
    show(f"Clustered on {', '.join(model.inputs)}.")
    if output:
        show(f"Saved {output}: {file_size(len(model.content))}, checked on sample rows.")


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


def _figures(found: "pd.DataFrame") -> list[str]:
    return [name for name in ("class", "rows", "mean", "difference") if name in found]


def _under(heading: str, lines: list[str]) -> list[tuple[str, str]]:
    return [("" if at else heading, line) for at, line in enumerate(lines)]
