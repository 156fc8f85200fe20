"""TEXT joins the platform through the same hooks as any plugin."""

from collections.abc import Callable, Iterable

from textop.features import OpType
from textop.registry.hooks import hookimpl
from textop.schema import TextOptions
from textop.text.fitting import FeatureKind
from textop.text.kinds.chars import Chars
from textop.text.kinds.stats import Stats
from textop.text.kinds.terms import Counts, Frequency, Presence
from textop.text.kinds.tfidf import TfIdf
from textop.text.optype import TextType
from textop.text.stop_lists import STOP_LISTS
from textop.words.tokenizers import Tokenizer, WordTokenizer


def words(options: TextOptions) -> Tokenizer:
    """Words between whitespace; each Han or kana character is a word of its own."""
    return WordTokenizer(options.punctuation)


@hookimpl
def textop_op_types() -> dict[str, OpType]:
    return {"TEXT": TextType()}


@hookimpl
def textop_tokenizers() -> dict[str, Callable[[TextOptions], Tokenizer]]:
    return {"words": words}


@hookimpl
def textop_stop_lists() -> dict[str, Callable[[], Iterable[str]]]:
    return STOP_LISTS


@hookimpl
def textop_feature_kinds() -> dict[str, type[FeatureKind]]:
    return {
        "counts": Counts,
        "presence": Presence,
        "frequency": Frequency,
        "tfidf": TfIdf,
        "chars": Chars,
        "stats": Stats,
    }
