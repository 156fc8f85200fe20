"""The settings of `entities`."""

from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from textop.plugin import DataError, FeatureKind, Step, TrainingText, note, suggest
from textop_entities.lists import SHAPE, listed_source
from textop_entities.mining import mined_source
from textop_entities.patterns import BUILT_IN, PatternFinder
from textop_entities.sources import EntityCounts, Member, Source


class Entities(FeatureKind):
    """Counts of named things, by name and by class: listed, mined, or matched by a pattern.

    If none of `names`, `mine` and `patterns` is given, it mines and uses every built-in pattern.
    """

    names: dict[str, list[str]] | str | None = None
    """The names of each class, or the path of a file of them, which is read only when fitting."""
    mine: bool = False
    """Learn names from the capitalised runs in the training text."""
    max_mined: int = Field(200, ge=1, le=100_000)
    """How many mined names to keep."""
    patterns: list[str] | dict[str, str | None] = []
    """Built-in patterns by name, or true for all; or each class's RE2 pattern (null: built in)."""
    per_name: bool = True
    """Give each name a column, besides that of its class."""

    @model_validator(mode="before")
    @classmethod
    def _everything_by_default(cls, given: Any) -> Any:
        if isinstance(given, dict) and not given.keys() & {"names", "patterns"}:
            return {"mine": True, "patterns": not given.get("mine"), **given}
        return given

    @field_validator("names", mode="before")
    @classmethod
    def _is_by_class(cls, given: Any) -> Any:
        lists = given.values() if isinstance(given, dict) else [None]
        if not isinstance(given, str | None) and any(isinstance(v, str | None) for v in lists):
            raise ValueError(f"give a file's path, or {SHAPE}.")
        return given

    @field_validator("patterns", mode="before")
    @classmethod
    def _all_or_none(cls, given: Any) -> Any:
        return (list(BUILT_IN) if given else []) if isinstance(given, bool) else given

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if not (self.names or self.mine or self.patterns):
            raise ValueError('there is nothing to count. Give "names", "patterns" or "mine": true.')
        for name, pattern in self._patterns.items():
            if pattern is None and name not in BUILT_IN:
                raise ValueError(
                    f'there is no built-in pattern "{name}". {suggest(name, BUILT_IN)}'
                )
            if not name or pattern == "":
                raise ValueError("patterns: a class or its pattern is empty. Fill it in.")
        return self

    @property
    def _patterns(self) -> dict[str, str | None]:
        return self.patterns if isinstance(self.patterns, dict) else dict.fromkeys(self.patterns)

    def fit(self, text: TrainingText) -> Step:
        listed = listed_source(self.names, text) if self.names else None
        mined = mined_source(text, self.max_mined, listed) if self.mine else None
        patterns = self._patterns
        # The built-in patterns always run together, so that one's count doesn't depend on the rest.
        members = [
            Member(list(BUILT_IN).index(name), name) for name, p in patterns.items() if not p
        ]
        built_in = Source(PatternFinder(tuple(BUILT_IN.values())), members)
        own = [Source(PatternFinder((p,)), [Member(0, name)]) for name, p in patterns.items() if p]
        sources = [
            source for source in (listed, mined, built_in, *own) if source and source.members
        ]
        if mined and not mined.members:
            problem = "entities: no name was mined, as no capitalised run of words is in two rows."
            if not sources:
                raise DataError(f'{problem} Give "names" or "patterns".')
            note(problem)
        return EntityCounts.fit(sources, text, per_name=self.per_name)
