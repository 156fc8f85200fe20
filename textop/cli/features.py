"""Commands for the transform alone."""

from pathlib import Path
from typing import Annotated

from typer import Option

from textop.cli.parameters import (
    Data,
    Ignore,
    Json,
    Keep,
    MaxAllowedFields,
    ModelFile,
    OnnxOutput,
    RedundancyFilter,
    Scheduler,
    SchemaFile,
    Seed,
    Text,
    Time,
    reads_table,
)
from textop.cli.terminal import count, file_size, say, show, show_json, show_table
from textop.common.outputs import check_writable


@reads_table
def fit(
    data: Data,
    output: OnnxOutput,
    schema: SchemaFile = None,
    goal: Annotated[
        str | None, Option(metavar="FIELD", help="A field to leave out, and to choose others by.")
    ] = None,
    max_allowed_fields: MaxAllowedFields = None,
    redundancy_filter: RedundancyFilter = False,
    sparse: Annotated[
        bool, Option("--sparse", help="Give rows, columns and values: for wide output.")
    ] = False,
    ignore: Ignore = None,
    text: Text = None,
    time: Time = None,
    seed: Seed = 0,
    in_memory: Annotated[
        bool | None,
        Option("--in-memory/--in-chunks", help="By default, over 64 MB is read in chunks."),
    ] = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Learn a table's features, and save the transform as one ONNX file."""
    from textop.transforms.fitting import fit

    check_writable(output, ".onnx")
    model = fit(
        data,
        schema,
        goal=goal,
        max_allowed_fields=max_allowed_fields,
        redundancy_filter=redundancy_filter,
        sparse=sparse,
        ignore=ignore,
        text=text,
        time=time,
        seed=seed,
        in_memory=in_memory,
        scheduler=scheduler,
    )
    model.save(output)
    if as_json:
        show_json(model.metadata.model_dump(mode="json", exclude={"feature_names"}))
        return
    show(f"Read {count(model.metadata.rows, 'row')} ({data.description}).\n")
    blocks = [(block.field, block.kind, block.columns) for block in model.metadata.blocks]
    show_table(["field", "kind", "columns"], blocks)
    features = count(len(model.feature_names), "feature")
    show(f"Saved {output}: {features}, {file_size(len(model.content))}, checked on sample rows.")


@reads_table
def transform(
    model: ModelFile,
    data: Data,
    output: Annotated[
        Path | None,
        Option("-o", "--output", help="A table file, or .npz for SciPy sparse; else stdout."),
    ] = None,
    keep: Keep = None,
    scheduler: Scheduler = None,
) -> None:
    """Compute a table's features with a file from `fit`."""
    from textop.model import load
    from textop.model.feature_files import write_features

    loaded = load(model)
    rows = write_features(loaded, data, output, keep or [], scheduler)
    if output:
        features = count(len(loaded.feature_names), "feature")
        say(f"Wrote {count(rows, 'row')} of {features} to {output}.")
