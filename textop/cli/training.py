"""Commands that make a model and measure it."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from textop.cli.metrics import figure, show_decision, show_metrics, show_verdict
from textop.cli.parameters import (
    Data,
    Goal,
    Ignore,
    Json,
    MaxAllowedFields,
    ModelFile,
    OnnxOutput,
    RedundancyFilter,
    SchemaFile,
    Seed,
    Text,
    Time,
    reads_table,
)
from textop.cli.terminal import count, file_size, show, show_json, show_table
from textop.common.outputs import check_writable

if TYPE_CHECKING:
    from textop.model import Model

_MOST_UNUSED = 12


@reads_table
def train(
    data: Data,
    goal: Goal,
    output: OnnxOutput,
    schema: SchemaFile = None,
    learner: Annotated[
        str, Option(metavar="NAME", help="One that `textop plugins` lists, or a,b for an average.")
    ] = "auto",
    max_allowed_fields: MaxAllowedFields = None,
    redundancy_filter: RedundancyFilter = False,
    group: Annotated[
        list[str] | None,
        Option(metavar="FIELD", help="Rows that share its value stay in one fold; repeatable."),
    ] = None,
    folds: Annotated[
        int | None,
        Option(metavar="K", help="Validate on K folds; 1 holds out a fifth, as large tables do."),
    ] = None,
    weight: Annotated[
        str | None, Option(metavar="FIELD", help="How much each row counts; it is no input.")
    ] = None,
    threshold: Annotated[
        float | None, Option(metavar="T", help="Two classes: flag rows from this probability.")
    ] = None,
    precision: Annotated[
        float | None, Option(metavar="P", help="Two classes: this share of flagged rows is right.")
    ] = None,
    recall: Annotated[
        float | None, Option(metavar="R", help="Two classes: flag this share of the true rows.")
    ] = None,
    accuracy: Annotated[
        float | None, Option(metavar="A", help="Mark as `sure` rows that are right this often.")
    ] = None,
    interval: Annotated[
        float | None, Option(metavar="C", help="Add a `low` and `high` that hold this share.")
    ] = None,
    held_out: Annotated[
        Path | None, Option(metavar="FILE", help="Write each row's held-out prediction.")
    ] = None,
    ignore: Ignore = None,
    text: Text = None,
    time: Time = None,
    seed: Seed = 0,
    show_settings: Annotated[
        bool, Option("--show-settings", help="Print the text blocks that were chosen.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Train a model, validate it, and save it as one ONNX file."""
    from textop.training import train

    check_writable(output, ".onnx")
    model = train(
        data,
        goal,
        schema,
        learner=learner,
        max_allowed_fields=max_allowed_fields,
        redundancy_filter=redundancy_filter,
        group=group,
        folds=folds,
        weight=weight,
        threshold=threshold,
        precision=precision,
        recall=recall,
        accuracy=accuracy,
        interval=interval,
        held_out=held_out,
        ignore=ignore,
        text=text,
        time=time,
        seed=seed,
    )
    model.save(output)
    saved = model.metadata.model_dump(mode="json", exclude={"feature_names", "fingerprints"})
    if as_json:
        show_json(saved | {"features": len(model.feature_names), "bytes": len(model.content)})
        return
    show_verdict(saved["validation"])
    show_metrics(saved["validation"])
    show_decision(saved["validation"], saved["decision"])
    _show_validation(saved["validation"])
    wild = sum(found["count"] for found in saved["outliers"] if found["field"] == saved["goal"])
    _show_rows(
        saved["rows"],
        data.description,
        {
            "no goal": saved["rowsWithoutGoal"],
            "a weight of 0": saved["rowsWithoutWeight"],
            "an outlier for a goal": wild,
        },
    )
    if weight:
        show(f"Each row counts as much as its {weight}, in fitting and in the metrics.")
    origin = "Detected the schema" if schema is None else "Read the schema"
    show(f"{origin}. The goal is {saved['goal']}: {_goal_in_words(saved)}.\n")
    _show_features(model, saved, show_settings)
    show(f"Refitted the learner {saved['learner']} on all {count(saved['rows'], 'row')}.")
    features = count(len(model.feature_names), "feature")
    show(f"Saved {output}: {features}, {file_size(len(model.content))}, checked on sample rows.")
    if held_out:
        show(f"Wrote {count(saved['validation']['rows'], 'held-out prediction')} to {held_out}.")
    for leak in saved["leaks"]:
        show(f"Check {leak['field']} before you trust these metrics: it may give the goal away.")
    path = shlex.quote(str(output))
    show(f"\nNext:\n  textop score {path} NEW.csv --important-fields 3")
    show(f"  textop evaluate {path} TEST.csv\n  textop inspect {path}")


@reads_table
def evaluate(model: ModelFile, data: Data, as_json: Json = False) -> None:
    """Measure a model on a table that has its goal, beside a constant baseline."""
    from textop.modelfile.drift import drift_lines
    from textop.training import evaluate

    found = evaluate(model, data)
    if as_json:
        show_json(found)
        return
    show_verdict(found["newRows"] or found)
    _show_rows(found["rows"], data.description, {"no goal": found["rowsWithoutGoal"]})
    show(f"Compared {found['goal']} with the predictions of {model}.\n")
    if new := found["newRows"]:
        show(f"On the {count(new['rows'], 'row')} that it was not trained on:")
        show_metrics(new)
        show(f"On all rows, with the {found['trainingRows']:,} that it was trained on:")
    show_metrics(found)
    show_decision(found["newRows"] or found, found["decision"])
    for line in drift_lines(found["drift"]):
        show(line)


def _show_rows(used: int, description: str, left_out: dict[str, int]) -> None:
    why = "".join(f" Left out {count(n, 'row')} with {what}." for what, n in left_out.items() if n)
    show(f"Read {count(used + sum(left_out.values()), 'row')} ({description}).{why}")


def _goal_in_words(saved: dict[str, Any]) -> str:
    words = {"number": "a number", "boolean": "true or false"}
    if saved["task"] == "labels":
        return f"any of {len(saved['classes']):,} labels"
    return words.get(saved["task"]) or f"one of {len(saved['classes']):,} classes"


def _show_features(model: "Model", saved: dict[str, Any], with_settings: bool) -> None:
    rows, unused = [], []
    for field in model.schema:
        blocks = [block for block in model.metadata.blocks if block.field == field.name]
        if blocks:
            kinds = ", ".join(f"{block.columns:,} {block.kind}" for block in blocks)
            rows.append((field.name, field.op_type, kinds))
        elif field.name != saved["goal"]:
            unused.append(f"{field.name} ({field.op_type})")
    show_table(["field", "opType", "columns"], rows)
    lines = []
    if limit := saved["maxAllowedFields"]:
        skipping = ", skipping redundant ones" if saved["redundancyFilter"] else ""
        lines.append(f"Kept at most {count(limit, 'field')} by mutual information{skipping}.")
    if unused:
        more = f" and {len(unused) - _MOST_UNUSED:,} more" if unused[_MOST_UNUSED:] else ""
        lines.append(f"Not inputs: {', '.join(unused[:_MOST_UNUSED])}{more}.")
    settled = [f for f in saved["schema"] if f["fieldName"] in saved["settledFields"]]
    if settled and with_settings:
        lines.append("Chose these settings, which you can paste into a schema:")
        lines += [f"  {json.dumps(field, ensure_ascii=False)}" for field in settled]
    if lines:
        show("\n".join(lines) + "\n")


def _show_validation(validation: dict[str, Any]) -> None:
    rows, folds = count(validation["rows"], "row"), validation["folds"]
    if clock := validation["timeField"]:
        how = f"the latest {rows} by {clock}" + (f", in {folds} periods" if folds > 1 else "")
    else:
        how = f"{rows}, in {folds} folds" if folds > 1 else f"{rows} held out at random"
    show(f"Validated on {how}.")
    sides = zip(
        *(validation[f"{side}Rows"] for side in ("fitted", "heldOut", "satOut")), strict=True
    )
    counts = [
        f"{a:,} fitted, {b:,} held out" + (f", {c:,} sat out" if c else "") for a, b, c in sides
    ]
    show(f"Rows{' by fold' * (folds > 1)}: {'; '.join(counts)}.")
    if any(validation["satOutRows"]):
        why = "is later than the fold, or " * bool(clock and folds > 1)
        show(f"A row sits out of a fold if it {why}has a copy or a related row on the other side.")
    if fields := validation["groupedBy"]:
        groups = count(validation["groups"], "group")
        show(f"Rows that are alike in {' or '.join(fields)} stayed together: {groups}.")
    if len(scores := [score for score in validation["foldScores"] if score is not None]) > 1:
        show(f"The first metric ran from {figure(min(scores))} to {figure(max(scores))} by fold.")
    show()
