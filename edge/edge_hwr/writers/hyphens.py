"""Words that a hyphen parts at the end of a line."""

import re
from collections.abc import Callable
from functools import cache

from edge_hwr.bundle import Bundle

_BROKEN = re.compile(r"(.*[^\W\d_])[-‐¬\u00ad]")
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder", "bzw", "sowie", "et", "ou"})  # "Ein- und Ausgang"


def rejoin(left: str, right: str, language: str | None = None) -> str | None:
    """The one word that a line's last word and the next line's first make, or None if they are two."""
    broken, start = _BROKEN.fullmatch(left), re.match(r"[^\W_]+", right)
    if not broken or not start:
        return None
    first, second = re.split(r"\W", broken[1])[-1], start[0]
    judge = _judge(language)
    (joined, known), (parted, _) = judge(first + second), judge(f"{first}-{second}")
    if not known and right.lower().rstrip(".") in _CONJUNCTIONS:
        return None
    same_case = second.isupper() if first.isupper() and len(first) > 1 else second[0].islower()
    # German writes its compounds as one word, and no vocabulary holds them all.
    compound = language != "de" and parted > joined
    return broken[1] + ("" if same_case and not compound else "-") + right


@cache
def _judge(language: str | None) -> Callable[[str], tuple[float, bool]]:
    """Gives a word's score in the shipped language model, and whether that knows it."""
    from edge_hwr.decoding.language import Language

    bundle = Bundle.load()
    if language is None or language not in bundle.languages:
        return lambda word: (0.0, False)
    model = Language.of(bundle, language)

    def judge(word: str) -> tuple[float, bool]:
        _, score, _, known = model.word(model.first_word_state, word)
        return score, known

    return judge
