"""The command that compares two models."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from textop.cli.metrics import NAMES, figure
from textop.cli.parameters import Data, Json, reads_table
from textop.cli.terminal import count, show, show_json, show_table

_VERDICTS = {
    "better": "{new} is better than {old}.",
    "worse": "{new} is worse than {old}.",
    "unclear": "It is unclear whether {new} or {old} is better.",
}


@reads_table
def compare(
    old: Annotated[Path, Argument(metavar="OLD.onnx", help="The model in use.")],
    new: Annotated[Path, Argument(metavar="NEW.onnx", help="The model that might replace it.")],
    data: Data,
    fail_if_worse: Annotated[
        bool, Option("--fail-if-worse", help="Exit with status 1 if the new one is worse.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Say whether a new model beats an old one, on a table that has their goal."""
    from textop.training import compare

    found = compare(old, new, data)
    if as_json:
        show_json(found)
    else:
        show(_VERDICTS[found["verdict"]].format(old=old, new=new) + "\n")
        ends = " to ".join(f"{end:+z.3f}" for end in found["interval"])
        scores = figure(found["old"]), figure(found["new"]), f"{found['difference']:+z.3f}", ends
        headers = [f"on {count(found['rows'], 'row')}", "old", "new", "difference", "95% interval"]
        show_table(headers, [(NAMES.get(found["metric"], found["metric"]), *scores)])
        if classes := found["changedClasses"]:
            rows = [
                (c["class"], c["rows"], f"{c['oldRecall']:.0%}", f"{c['newRecall']:.0%}")
                for c in classes
            ]
            show_table(
                ["class", "rows", "old finds", "new finds"], rows, "Classes that changed most"
            )
        if changed := found["changedRows"]:
            lines = [
                (
                    r["row"] + 1,
                    r["actual"],
                    r["old"],
                    r["new"],
                    "nearer" if r["isBetter"] else "further",
                )
                for r in changed
            ]
            show_table(
                ["row", "actual", "old", "new", ""], lines, "Rows that changed most (from 1)"
            )
    if fail_if_worse and found["verdict"] == "worse":
        raise Exit(1)
