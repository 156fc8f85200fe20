"""Commands that ask what goes with a goal."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from textop.cli.parameters import (
    Data,
    Goal,
    GoalClass,
    Group,
    Ignore,
    Json,
    Maximize,
    Minimize,
    SchemaFile,
    Seed,
    Text,
    Time,
    reads_table,
)
from textop.cli.terminal import count as counted
from textop.cli.terminal import show, show_json, show_table

if TYPE_CHECKING:
    import pandas as pd

_SIGNALS_SHOWN = 20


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
    bins: Annotated[
        str, Option(metavar="quantile|width", help="How a number is cut into ten.")
    ] = "quantile",
    ignore: Ignore = None,
    text: Text = None,
    time: Time = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Score every field and term by how much it tells about the goal."""
    from textop.analytics.signals import signals, telling_values

    found = signals(
        data,
        goal,
        schema,
        goal_class=goal_class,
        top=top,
        merge=merge,
        bins=bins,
        ignore=ignore,
        text=text,
        time=time,
        seed=seed,
    )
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
        values, headers, title = telling_values(signal), ["value", *figures], signal["label"]
        if len(values) < len(signal["values"]):
            title += f": the {len(values)} most telling of {len(signal['values']):,} values"
        show_table(headers, [[v[name] for name in headers] for v in values], title)
    rest = f" of {len(found):,}" if len(shown) < len(found) else ""
    show(f"The best {counted(len(shown), 'signal')}{rest}; ? marks one that chance could give.")
    show("A score is the share of the goal's uncertainty that a signal removes.")
    show("A difference is from the mean of all rows.")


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
    ignore: Ignore = None,
    text: Text = None,
    time: Time = None,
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
        ignore=ignore,
        text=text,
        time=time,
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


def _figures(found: "pd.DataFrame") -> list[str]:
    return [name for name in ("class", "rows", "mean", "difference") if name in found]
