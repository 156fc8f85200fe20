"""Commands that make a model and measure it."""

from typing import Annotated

from typer import Option

from textop.cli.parameters import Data, Goal, Json, OnnxOutput, SchemaFile, Seed, reads_table
from textop.cli.terminal import show_json


@reads_table
def train(
    data: Data,
    goal: Goal,
    output: OnnxOutput,
    schema: SchemaFile = None,
    learner: Annotated[str, Option(metavar="NAME", help="A learner.")] = "auto",
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train a model, validate it, and save it as one ONNX file."""
    from textop.training import train

    model = train(data, goal, schema, learner=learner, seed=seed)
    model.save(output)
    show_json(model.metadata.model_dump()["validation"]["metrics"])
