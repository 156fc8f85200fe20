"""What the name of a column hints at."""

import re

_NAME_PARTS = re.compile(r"[A-Z]+(?![a-z])|[^\W_][^\W_A-Z]*|#")
ID_WORDS = {"id", "uuid", "guid", "key", "no", "nr", "number", "#"}
CODE_WORDS = {"id", "code", "cd", "zip", "zipcode", "postcode", "class", "label", "category"}


def name_parts(name: str) -> list[str]:
    """Its words in lower case, whether it is written order_id, OrderID or "Order #"."""
    return [part.lower() for part in _NAME_PARTS.findall(name)]
