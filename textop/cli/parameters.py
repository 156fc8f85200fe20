"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from textop.common.outputs import refuse_overwrite

Data = Annotated[
    Any,
    Argument(
        parser=str,
        metavar="DATA",
        help="A CSV, TSV, Excel, Parquet or JSON Lines file, a Parquet folder, or - for stdin.",
    ),
]
"""A `Source`, once `reads_table` has opened it."""
ModelFile = Annotated[Path, Argument(metavar="FILE.onnx", help="A file that textop saved.")]
SchemaFile = Annotated[
    Path | None, Option(metavar="FILE", help="A JSON or YAML schema; by default, one is detected.")
]
Ignore = Annotated[
    list[str] | None, Option(metavar="FIELD", help="Leave this field out; repeatable.")
]
Text = Annotated[
    list[str] | None, Option(metavar="FIELD", help="Read this field as free text; repeatable.")
]
Time = Annotated[
    str | None, Option(metavar="FIELD|none", help="The field that puts the rows in order of time.")
]
Goal = Annotated[str, Option(metavar="FIELD", help="The field to predict.")]
GoalClass = Annotated[
    str | None, Option(metavar="CLASS", help="The one class of the goal to look at.")
]
Group = Annotated[
    list[str] | None,
    Option(metavar="FIELD", help="Rows that share this field are not independent; repeatable."),
]
Maximize = Annotated[bool, Option("--maximize", help="Seek a high goal.")]
Minimize = Annotated[bool, Option("--minimize", help="Seek a low goal.")]
MaxAllowedFields = Annotated[
    int | None,
    Option(min=1, metavar="N", help="Keep the N fields and terms that tell most about the goal."),
]
RedundancyFilter = Annotated[
    bool, Option("--redundancy-filter", help="Among those, skip one that repeats another.")
]
Seed = Annotated[int, Option(min=0, max=2**31, help="The same seed gives the same result.")]
Json = Annotated[bool, Option("--json", help="Print JSON in place of the summary.")]
Keep = Annotated[
    list[str] | None, Option(metavar="FIELD", help="Copy this field to the output; repeatable.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Do the work on this Dask scheduler's workers.")
]
OnnxOutput = Annotated[Path, Option("-o", "--output", help="The ONNX file to write.")]
TableOutput = Annotated[
    Path | None,
    Option("-o", "--output", help="A .csv, .tsv, .parquet, .jsonl or .xlsx file; else stdout."),
]

_READER_OPTIONS: dict[str, tuple[type, str]] = {
    "encoding": (str, "The file's encoding, such as cp1251."),
    "delimiter": (str, 'The character between cells, or "tab".'),
    "decimal": (str, 'The decimal mark: "." or ",".'),
    "date_order": (str, "dmy or mdy, for dates such as 01/02/2024."),
    "quotes": (str, "How cells are quoted: double, backslash or none."),
    "header_row": (int, "The line that holds the headers, from 1."),
    "sheet": (str, "The sheet of a workbook."),
}
_SHARED = ("encoding", "decimal", "date_order")  # by a command's second table


def reads_table(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reader's options, and its `data` as an open table.

    Its `output`, if it has one, may not be one of its inputs.
    """

    @wraps(command)
    def run(data: str, **given: Any) -> None:
        from textop.tables import open_table

        paths = {key: value for key, value in given.items() if isinstance(value, Path)}
        for key in paths.keys() & {"output", "held_out"}:
            others = [path for name, path in paths.items() if name != key]
            refuse_overwrite(paths[key], data, given.get("to"), *others)
        options = {name: given.pop(name) for name in added}
        if "to" in given:
            given["to"] = open_table(given["to"], **{n: options[n] for n in _SHARED})
        command(data=open_table(data, **options), **given)

    added: dict[str, Any] = {
        name: Annotated[kind | None, Option(help=text)]
        for name, (kind, text) in _READER_OPTIONS.items()
    }
    added["all_rows"] = Annotated[
        bool, Option("--all-rows", help="Read rows of totals, of units and empty ones as data.")
    ]
    own = inspect.signature(command).parameters.values()
    keyword = inspect.Parameter.KEYWORD_ONLY
    more = [inspect.Parameter(n, keyword, default=None, annotation=a) for n, a in added.items()]
    run.__signature__ = inspect.Signature([*own, *more])  # type: ignore[attr-defined]
    run.__annotations__ = command.__annotations__ | added
    return run
