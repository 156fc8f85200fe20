"""Generators that yield questions and are sent the answers, so that many can share the work."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

Result = TypeVar("Result")


def complete(asker: Generator[Any, Any, Result], answer: Callable[[Any], Any]) -> Result:
    """Answer each question, and give the result."""
    reply = None
    while True:
        try:
            question = asker.send(reply)
        except StopIteration as end:
            return end.value
        reply = answer(question)


def in_rounds(
    askers: Sequence[Generator[Any, Any, Result]],
    join: Callable[[dict[int, Any]], tuple[Any, Callable[[Any], dict[int, Any]]]],
) -> Generator[Any, Any, list[Result]]:
    """Many as one. `join` makes a round's questions one, with a function that splits its answer."""
    results: list[Any] = [None] * len(askers)
    replies: dict[int, Any] = dict.fromkeys(range(len(askers)))
    while True:
        asked = {}
        for at in list(replies):
            try:
                asked[at] = askers[at].send(replies.pop(at))
            except StopIteration as end:
                results[at] = end.value
        if not asked:
            return results
        question, split = join(asked)
        replies = split((yield question))
