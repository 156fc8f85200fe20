"""The TEXT opType: tokens, then words, then terms, then kinds of features."""

from textop.text.fitting import FeatureKind, TrainingText
from textop.text.reading import Text, TextReader, TextVar
from textop.text.tokenizers import PatternTokenizer, Tokenizer
from textop.text.vocabulary import Vocabulary
from textop.text.words import Words, WordsVar

__all__ = [
    "FeatureKind",
    "PatternTokenizer",
    "Text",
    "TextReader",
    "TextVar",
    "Tokenizer",
    "TrainingText",
    "Vocabulary",
    "Words",
    "WordsVar",
]
