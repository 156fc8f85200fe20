"""What commands print. Users' text is never read as markup or as an escape code."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from textop.common import progress
from textop.common.outputs import printable


def say(message: str) -> None:
    """A line for the person, on standard error, where it stays out of piped results."""
    print(printable(message), file=sys.stderr)


def show(line: str = "") -> None:
    """A line of a command's result."""
    print(printable(line), flush=True)


def discard_output() -> None:
    """Once standard output has failed, Python would complain again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def show_json(value: Any) -> None:
    show(json.dumps(value, indent=2))


def show_schema(fields: list[dict[str, Any]]) -> None:
    """JSON with one field a line."""
    show("[\n" + ",\n".join(f"  {json.dumps(field)}" for field in fields) + "\n]")


def show_table(headers: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    """Numbers are rounded and set to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(headers))
    for at, header in enumerate(headers):
        numeric = any(isinstance(row[at], int | float) for row in rows)
        table.add_column(
            Text(printable(header)), justify="right" if numeric else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(as_text(cell))) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 120)
    if title:
        console.print(Text(printable(title), "bold"))
    console.print(table)
    console.print()


def as_text(cell: Any) -> str:
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.4g}"
    return f"{cell:,}" if isinstance(cell, int) and not isinstance(cell, bool) else str(cell)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def file_size(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


@contextmanager
def showing_progress() -> Iterator[None]:
    """Draw a bar for each `progress.task`, if a person is watching."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    bars = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    previous = progress.display.set(bars)
    try:
        yield
    finally:
        progress.display.reset(previous)
