"""`textop demo`: the whole job, on a generated table."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from textop.cli.terminal import count, file_size, show, show_table
from textop.common.outputs import cant_write, replacing
from textop.errors import ExportError, TextopError

_SHOWN_ROWS = 5


def demo(
    folder: Annotated[
        Path | None,
        Option(metavar="PATH", help="Keep the tables, the schema and the model in this folder."),
    ] = None,
) -> None:
    """Train on a generated table, save the model, and score it with plain ONNX Runtime."""
    with TemporaryDirectory(prefix="textop-demo-") as scratch:
        _train(Path(scratch))
        _compare(Path(scratch))
        if folder is None:
            show("\nTo keep the files and try other commands: textop demo --folder demo")
            return
        _keep(sorted(Path(scratch).iterdir()), folder)
    show(f"\nIn {folder.resolve()}, try:")
    show("  textop score model.onnx new_orders.csv --important-fields 3")
    show("  textop inspect model.onnx")
    show("  textop train workorders.csv --goal costly --schema schema.json -o mine.onnx")


def _train(folder: Path) -> None:
    from textop.demo import GOAL, write_files
    from textop.training import train

    write_files(folder)
    model = train(folder / "workorders.csv", GOAL, folder / "schema.json", learner="linear")
    model.save(folder / "model.onnx")
    auc = model.metadata.model_dump()["validation"]["metrics"]["rocAuc"]
    show(f'1. Trained on {model.metadata.rows:,} generated work orders to predict "{GOAL}".')
    show(f"   ROC AUC on held-out rows: {auc:.3f}")
    features = count(len(model.feature_names), "feature")
    show(f"2. Saved model.onnx: {features}, {file_size(len(model.content))}, tokenizer included.")


def _compare(folder: Path) -> None:
    import pandas as pd

    from textop.demo import plain_probabilities
    from textop.model import load

    orders = pd.read_csv(folder / "new_orders.csv")
    ours = load(folder / "model.onnx").score(folder / "new_orders.csv", important_fields=1)
    plain = plain_probabilities(folder / "model.onnx", orders)
    show(f"3. Scored {len(orders)} new orders with textop, and with ONNX Runtime alone:\n")
    fields, values = ours["important_1_field"], ours["important_1_value"]
    movers = values.where(fields == "notes", fields + " = " + values)
    chances = (map("{:.6f}".format, column) for column in (ours["probability_true"], plain))
    rows = list(zip(orders["notes"], *chances, movers, strict=True))
    show_table(["notes", "textop", "ONNX Runtime", "moved most by"], rows[:_SHOWN_ROWS])
    gap = abs(ours["probability_true"] - plain).max()
    if not gap <= 1e-6:
        raise ExportError(f"The two differ by up to {gap:.3g}. This is a fault: please report it.")
    show(f"The two agree on all {len(orders)} rows; the largest difference is {gap:.2g}.")


def _keep(files: list[Path], folder: Path) -> None:
    """All of them, or none if one would replace something else."""
    try:
        for file in files:
            target = folder / file.name
            if target.exists() and target.read_bytes() != file.read_bytes():
                raise TextopError(
                    f"{target} exists with other contents, so nothing was written. "
                    "Remove it, or choose another folder."
                )
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cant_write(f"in {folder}", error) from None
    for file in files:
        with replacing(folder / file.name) as draft:
            draft.write_bytes(file.read_bytes())
