"""`textop inspect`: what a model file holds."""

import json
from itertools import groupby, zip_longest
from typing import Annotated, Any

from typer import Option

from textop.cli.metrics import show_decision, show_metrics
from textop.cli.parameters import Json, ModelFile
from textop.cli.terminal import count, file_size, show, show_json, show_schema, show_table

_LONGEST_FIELD = 1000  # characters of one field's JSON in the summary


def inspect(
    model: ModelFile,
    top: Annotated[int, Option(min=1, metavar="N", help="The length of each list.")] = 10,
    neighbours: Annotated[
        str | None, Option("--neighbours", "--neighbors", metavar="WORD", help="The nearest words.")
    ] = None,
    schema_only: Annotated[
        bool, Option("--schema-only", help="Print just the schema, to pass as --schema.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show a file's schema, features, metrics, strongest terms and versions."""
    from textop.explaining.inspection import inspect
    from textop.model import load

    if schema_only:
        show_schema(load(model).schema.as_given())
        return
    found = inspect(model, top=top, neighbours=neighbours)
    if as_json:
        show_json(found)
    elif neighbours is not None:
        headers = ["field", "kind", "word", "similarity"]
        rows = [[near[key] for key in headers] for near in found["neighbours"]]
        show_table(headers, rows, title=f'Nearest to "{neighbours}"')
    else:
        show(f"{model}: {_headline(found)}\n")
        _show_findings(found)
        _show_blocks(found["blocks"], top)
        _show_terms(found)
        _show_fields(found["schema"])
        versions = ", ".join(f"{name} {version}" for name, version in found["versions"].items())
        show(f"\nFormat version {found['formatVersion']}; made with {versions}.")


def _headline(found: dict[str, Any]) -> str:
    what = "a transform" if found["task"] == "transform" else "a model"
    if found["goal"]:
        what += f' of "{found["goal"]}"'
    if found["task"] == "classes" and found["classes"]:
        what += f" with {len(found['classes']):,} {'classes' if found['goal'] else 'clusters'}"
    if learner := found.get("learner"):
        what += f" (learner: {learner})"
    features, fields = len(found["featureNames"]), len(found["inputs"])
    return (
        f"{what}, fitted on {count(found['rows'], 'row')}.\n"
        f"{count(features, 'feature')} from {count(fields, 'field')}; {file_size(found['bytes'])}."
    )


def _show_findings(found: dict[str, Any]) -> None:
    if validation := found.get("validation"):
        show(f"Validated on {count(validation['rows'], 'held-out row')}:")
        show_metrics(validation)
        show_decision(validation, found.get("decision"))
    for leak in found.get("leaks") or []:
        show(f"Training found that {leak['field']} may give the goal away.\n")
    if clusters := found.get("clusters"):
        rows = [(c["cluster"], c["rows"], ", ".join(c["terms"] + c["traits"])) for c in clusters]
        show_table(["cluster", "rows", "set apart by"], rows, title="Clusters")


def _show_blocks(blocks: list[dict[str, Any]], top: int) -> None:
    rows = [
        (b["field"], b["kind"], b["columns"], "" if "topWords" in b else _listed(b["names"], top))
        for b in blocks
    ]
    show_table(["field", "kind", "columns", "names"], rows, title="Features")
    for block in blocks:
        if words := block.get("topWords"):
            listed = [(n, ", ".join(w[:top])) for n, w in zip(block["names"], words, strict=True)]
            title = f"Top words of {block['field']}, {block['kind']}"
            if len(listed) > top:
                title += f" (the first {top} of {len(listed):,} columns)"
            show_table(["column", "words"], listed[:top], title=title)


def _show_terms(found: dict[str, Any]) -> None:
    for field, group in groupby(found["strongestTerms"], lambda term: term["field"]):
        terms, title = list(group), f"Strongest terms in {field}"
        if found["task"] in ("classes", "labels"):
            by_class = groupby(terms, lambda term: term["class"])
            listed = [(str(name), ", ".join(t["term"] for t in own)) for name, own in by_class]
            show_table(["class", "terms"], listed, title=title)
            continue
        sides = [[(t["term"], t["effect"]) for t in terms if t["effect"] * s > 0] for s in (1, -1)]
        rows = [(*up, *down) for up, down in zip_longest(*sides, fillvalue=("", None))]
        what = found["goal"] if found["task"] == "number" else "the probability of true"
        title += f": the change in {what} from an empty text"
        show_table(["raises", "by", "lowers", "by"], rows, title=title)


def _show_fields(fields: list[dict[str, Any]]) -> None:
    if all(len(json.dumps(field)) <= _LONGEST_FIELD for field in fields):
        show("Schema")
        show_schema(fields)
        return
    rows = [(field["fieldName"], field["opType"]) for field in fields]
    show_table(["field", "opType"], rows, title="Schema (--schema-only prints it in full)")


def _listed(names: list[str], top: int) -> str:
    """Quoted where a space at an edge would be lost, as in runs of characters."""
    shown = [name if name == name.strip() else f'"{name}"' for name in names[:top]]
    return ", ".join(shown) + (", ..." if names[top:] else "")
