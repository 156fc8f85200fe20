"""Commands that describe things: a table, and what is installed."""

import inspect
from typing import Annotated

from typer import Option

from textop.cli.parameters import Data, Ignore, Json, Text, Time, reads_table
from textop.cli.terminal import say, show_json, show_schema, show_table


@reads_table
def detect(
    data: Data,
    goal: Annotated[str | None, Option(metavar="FIELD", help="The field to predict.")] = None,
    ignore: Ignore = None,
    text: Text = None,
    time: Time = None,
    _json: Annotated[bool, Option("--json", hidden=True)] = False,
) -> None:
    """Print a schema for a table, to edit and pass as --schema."""
    from textop.detection import detect

    fields = detect(data, goal, ignore=ignore, text=text, time=time).as_given()
    say(f"Read as {data.description}.")
    show_schema(fields)


def plugins(as_json: Json = False) -> None:
    """List the opTypes, tokenizers, stop lists, feature kinds and learners."""
    from textop.registry import registry_with

    registry = registry_with()
    if as_json:
        show_json({catalog.noun: catalog.plugins for catalog in registry.catalogs})
        return
    for catalog in registry.catalogs:
        if catalog is registry.stop_lists:
            show_table([""], [[", ".join(catalog)]], title="stop lists")
            continue
        rows = [
            (
                name,
                (inspect.getdoc(thing) or "").partition("\n")[0],
                catalog.plugins[name].split(".")[0],
            )
            for name, thing in catalog.items()
        ]
        show_table(["", "", ""], rows, title=f"{catalog.noun}s")
