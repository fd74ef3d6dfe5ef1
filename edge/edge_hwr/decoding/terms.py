"""The user's own words: a list of terms, and the text that a personal model has learnt from."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import accumulate

SHARE = 0.1  # of the words on a page, the part that a long list, or the owner's text, is expected to account for
LIKELIEST_TERM = 1e-3  # a term counts as an everyday word, no more
OWN_USE = 1e-4  # what each use in the owner's text adds to a word's share, at most
SHORTEST_OWN = 4  # letters; shorter words are mostly ones that the models know, and place better by context
LONGEST = 100  # characters; no hand writes more without a space, and `_CORE` is slow on long runs of marks
MARK = -2.5  # for each character around a term
OTHER_CASE = -3.0

_LEAD = re.compile(r"\W*(?:(?:[cdjlmnst]|qu)'(?=\w))?", re.IGNORECASE)  # brackets, quotes and `l'`
_CORE = re.compile(rf"{_LEAD.pattern}(.*?)(?:'[sS])?\W*$", re.IGNORECASE)


class Terms:
    def __init__(self, listed: Iterable[str], own_text: Iterable[str] = ()) -> None:
        terms, own = _count(listed, 2), _count(own_text, SHORTEST_OWN)
        self._spellings = {*terms, *own}
        shares: dict[str, float] = defaultdict(float, dict.fromkeys(map(str.lower, terms), SHARE / max(len(terms), 1)))
        each = min(OWN_USE, SHARE / max(own.total(), 1))
        for word, count in own.items():
            shares[word.lower()] += each * count
        self._shares = {word: min(share, LIKELIEST_TERM) for word, share in shares.items()}
        self._sorted = sorted(self._shares)
        self._running = [0.0, *accumulate(map(self._shares.__getitem__, self._sorted))]

    def __bool__(self) -> bool:
        return bool(self._sorted)

    def promise(self, beginning: str) -> float:
        """The log-probability of all the terms that an unfinished word may still become."""
        is_plain = beginning.isalpha()
        key = (beginning if is_plain else _LEAD.sub("", beginning, count=1)).lower()
        first = bisect_left(self._sorted, key)
        if not key or first == len(self._sorted) or not self._sorted[first].startswith(key):
            return -math.inf if is_plain else self.score(beginning)[0]
        last = bisect_left(self._sorted, key + "\U0010ffff", first)
        return math.log(self._running[last] - self._running[first]) + MARK * (len(beginning) - len(key))

    def score(self, word: str) -> tuple[float, float]:
        """The log-probability of a word, with the marks around it, as a term; and that of its case."""
        core = _core(word)
        if (share := self._shares.get(core.lower())) is None:
            return -math.inf, -math.inf
        return math.log(share) + MARK * (len(word) - len(core)), OTHER_CASE * (core not in self._spellings)


def _core(word: str) -> str:
    return word if word.isalpha() else _CORE.sub(r"\1", word, count=1)


def _count(lines: Iterable[str], shortest: int) -> Counter[str]:
    # Word processors curl the apostrophe in a name; the network spells it straight.
    text = unicodedata.normalize("NFC", " ".join(lines)).replace("’", "'").replace("–", "-")
    counts: Counter[str] = Counter()
    for word, count in Counter(text.split()).items():
        if len(word) <= LONGEST and len(core := _core(word)) >= shortest:
            counts[core] += count
    return counts
