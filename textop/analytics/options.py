"""Checks of the settings that several analyses share."""

from collections.abc import Sequence

from textop.errors import TextopError, suggest
from textop.schema.spelling import spell_category


def direction(maximize: bool | None, minimize: bool | None, default: int | None = None) -> int:
    """1 to seek a high goal, or -1 a low one."""
    asked = {
        sign if wanted else -sign
        for sign, wanted in ((1, maximize), (-1, minimize))
        if wanted is not None
    }
    if not asked and default:
        return default
    if len(asked) != 1:
        raise TextopError("Say which way is better: give one of --maximize and --minimize.")
    return asked.pop()


def class_position(goal: str, classes: Sequence[str | bool] | None, wanted: object) -> int:
    """Where the class given as --goal-class is among the goal's."""
    if classes is None:
        raise TextopError(f"{goal}: a number has no classes. Leave out --goal-class.")
    names, name = [spell_category(c) for c in classes], spell_category(wanted)
    if name not in names:
        raise TextopError(f'{goal}: there is no class "{name}". {suggest(name, names)}')
    return names.index(name)
