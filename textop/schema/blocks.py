"""What a block of columns can be. Learners, analyses and explanations go by this alone."""

from typing import Literal, TypeAlias

Holds: TypeAlias = Literal["terms", "fragments", "levels", "number", "indicator", "embedding"]
"""terms      Words, phrases or other things that a row has or lacks
fragments  Pieces of words, which mean little to a reader
levels     The field's values, of which a row has one
number     The field's own value, in one column
indicator  Whether that value is missing
embedding  Any other dense numbers that are computed from the field
"""
