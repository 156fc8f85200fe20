"""What TEXT computes, in plain Python: slow, and short enough to check by eye."""

import math
import re
import unicodedata
from collections import Counter
from fractions import Fraction

import re2
import Stemmer

HAN = "\u3041-\u3096\u30a1-\u30fa\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
HAN += "\uff66-\uff6f\uff71-\uff9d"
VOICING = "\u3099\u309a\uff9e\uff9f"
EMOJI = "\u231a\u231b\u23e9-\u23fa\u2600-\u2767\u2776-\u27bf\u2b05-\u2b55"
EMOJI += "\U0001f000-\U0001f3fa\U0001f400-\U0001faff"
TONES = "\U0001f3fb-\U0001f3ff"
JOINING = f"\u0620-\u0dff\u1000-\u109f\u1780-\u18af{TONES}{EMOJI}"
VANISHING = (
    "\xad\u034f\u061c\u200c-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufe00-\ufe0f\ufeff"
)
BREAK = "\x1b\\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f\u200b]"
VARIANT = "[\u0132\u0133\ufb00-\ufb06\uff01-\uff9f\uffe0-\uffe2\uffe4-\uffe6]"
# The markup that generated rows hold. test_cleaning.py has more.
MARKUP = {"<br/>": " ", '<a href="x y">': " ", "&eacute;": "é", "&#x200d;": "\u200d", "&#39;": "'"}
MARKUP |= {"<BR/>": " ", '<A HREF="X Y">': " ", "&#X200D;": "\u200d"}
ACCENT = "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f]"
# Pieces of text on which the rules are easiest to get wrong.
AWKWARD = [
    *"aAbBeEéÉςσΣİıIßẞǅ'’-.,!«(_$+电池かがカ\u3099\u0301\u0323\u0307한кКडि\x00\x01\uf900\u037e\u212b👍",
    *[" ", " ", " ", "\n", "\t", "\xa0", "\x1f", "\u3000", "\u2028", "\u200b"],
    *[
        *MARKUP,
        "\xad",
        "\u200d",
        "\ufe0f",
        "\x1b[0m",
        "ﬁ",
        "Ｅ",
        "ｶ",
        "ﾞ",
        "1",
        "2",
        "３",
        "/",
        "🏽",
    ],
    *["the", "The", "running", "runs", "run", "x" * 63, "É" * 32],
]


def nfc(word):
    return unicodedata.normalize("NFC", word)


class Reference:
    """Takes a text block whose stopWords is a list. A word that matches nothing is ""."""

    def __init__(self, rows, **text):
        self.text = text
        self.stop_words = {self.fold(word) for word in text["stopWords"]} - {""}
        self.stems = {}
        if text.get("stem"):
            stem = Stemmer.Stemmer(text["stem"]).stemWord
            words = {word for row in rows for word in self.kept(row)}
            self.stems = {word: self.fold(stem(nfc(word))) or word for word in words}
        self.rows = len(rows)
        self.terms, self.term_rows = self.learn([self.ngrams(row) for row in rows], " ")
        self.grams, self.gram_rows = self.learn([self.char_ngrams(row) for row in rows], "")

    def cleaned(self, row):
        if self.text.get("markup") != "keep":
            row = re.sub("|".join(MARKUP), lambda found: MARKUP[found[0]], row)
        unseen = f"([{JOINING}]\ufe0f?[\u200c\u200d])|({BREAK})|[{VANISHING}]"
        return re.sub(unseen, lambda found: found[1] or (" " if found[2] else ""), row)

    def tokens(self, row):
        row = self.cleaned(row)
        if "tokenizer" in self.text:
            options = re2.Options()
            options.longest_match = True
            found = re2.finditer(self.text["tokenizer"]["pattern"], row, options)
            return [match.group() for match in found if match.group()]
        tokens, mode = [], self.text.get("punctuation", "strip")
        if mode == "split":
            alone = f"([{HAN}{EMOJI}][{VOICING}{TONES}\u200c\u200d\ufe0f]*)"
            return " ".join(map(parted, re.sub(alone, r" \1 ", row).split())).split()
        for piece in re.sub(f"([{HAN}][{VOICING}]*)", r" \1 ", row).split():
            marks = "".join(
                c for c in piece if unicodedata.category(c)[0] == "P" and mode != "keep"
            )
            word = piece.strip(marks)
            before, _, after = piece.partition(word) if word else (piece, "", "")
            tokens += [*before, word, *after] if mode == "separate" else [word]
        return [token for token in tokens if token]

    def fold(self, token):
        token = re.sub(VARIANT, lambda found: unicodedata.normalize("NFKD", found[0]), token)
        if self.text.get("lowercase", True):
            token = "".join({"ς": "σ", "İ": "i"}.get(c, c.lower()) for c in token)
        word = "".join(unicodedata.normalize("NFD", c) for c in token).replace("’", "'")
        if len(word) > 64:
            return ""
        return re.sub(ACCENT, "", word) if self.text.get("stripAccents") else word

    def kept(self, row):
        words = map(self.fold, self.tokens(row))
        return [self.stems.get(word, word) for word in words if word not in self.stop_words]

    def ngrams(self, row):
        return Counter(runs(self.kept(row), range(1, self.text.get("maxNGramSize", 2) + 1)))

    def char_ngrams(self, row):
        words = filter(None, map(self.fold, self.tokens(row)))
        return Counter(gram for word in words for gram in runs(f" {word} ", range(2, 6)))

    def learn(self, counted, joiner):
        share, count = self.text.get("minDocumentFrequency"), self.text.get("minDocumentCount")
        least = max(Fraction(str(share or 0)) * self.rows, count or 0)
        least = 2 if share is None and count is None else least
        most = Fraction(str(self.text.get("maxDocumentFrequency", 1))) * self.rows
        totals, rows = sum(counted, Counter()), Counter(term for row in counted for term in row)
        terms = [term for term in totals if least <= rows[term] <= most]
        terms.sort(key=lambda term: (-totals[term], nfc(joiner.join(term)), term))
        size = self.text.get("maxVocabSize", 1000)
        return [t for n in range(1, 6) for t in [t for t in terms if len(t) == n][:size]], rows

    def names(self, kind):
        if kind == "stats":
            return ["words", "characters", "unknown_share"]
        terms, joiner = (self.grams, "") if kind == "chars" else (self.terms, " ")
        return [nfc(joiner.join(term)) for term in terms]

    def features(self, kind, row):
        kept, ngrams = self.kept(row), self.ngrams(row)
        counts = [ngrams[term] for term in self.terms]
        if kind == "counts":
            return counts
        if kind == "presence":
            return [min(count, 1) for count in counts]
        if kind == "frequency":
            return [count and count / len(kept) for count in counts]
        if kind == "tfidf":
            idf = [1 + math.log(self.rows / self.term_rows[term]) for term in self.terms]
            return [count * weight for count, weight in zip(counts, idf, strict=True)]
        if kind == "stats":
            unknown = [word for word in kept if not any(word in term for term in self.terms)]
            return [len(self.tokens(row)), len(row), len(unknown) / max(len(kept), 1)]
        found = self.char_ngrams(row)
        weights = [
            found[g] and (1 + math.log(found[g])) * (1 + math.log(self.rows / self.gram_rows[g]))
            for g in self.grams
        ]
        return [weight and weight / math.hypot(*weights) for weight in weights]


def parted(piece):
    """With spaces around each mark that is not inside a number or a word."""

    def is_mark(c):
        return unicodedata.category(c)[0] == "P"

    def stays(before, c, after):
        if c in ".,．，":
            return re.fullmatch("[0-9０-９]{2}", before + after)
        return c in "'’＇" and not any(side == " " or is_mark(side) for side in (before, after))

    around = zip(f" {piece}", piece, f"{piece[1:]} ", strict=False)
    return "".join(f" {c} " if is_mark(c) and not stays(a, c, b) else c for a, c, b in around)


def runs(items, sizes):
    grams = (tuple(items[at : at + n]) for n in sizes for at in range(len(items) - n + 1))
    return [gram for gram in grams if all(gram)]
