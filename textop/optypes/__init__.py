"""The opTypes other than TEXT."""

from textop.features import OpType
from textop.optypes.categories import Categorical, Ordinal
from textop.optypes.dates import Date, Temporal
from textop.optypes.labels import Labels
from textop.optypes.numbers import Boolean, Continuous
from textop.registry.hooks import hookimpl


class EntityId(OpType):
    """Names a row. It is copied to the scores, and its rows stay in one validation fold."""

    value_type = "raw"
    role = "identifier"


class Informational(OpType):
    """Carried in the table, and not used."""

    value_type = "raw"
    role = "information"


@hookimpl
def textop_op_types() -> dict[str, OpType]:
    return {
        "CONTINUOUS": Continuous(),
        "BOOLEAN": Boolean(),
        "CATEGORICAL": Categorical(),
        "ORDINAL": Ordinal(),
        "LABELS": Labels(),
        "DATE": Date(),
        "ENTITY_ID": EntityId(),
        "INFORMATIONAL": Informational(),
        "TEMPORAL": Temporal(),
    }
