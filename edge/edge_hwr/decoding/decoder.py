"""Decoding a page: its language, its words, where they lie and how sure they are."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from edge_hwr.bundle import MANIFEST, Bundle
from edge_hwr.decoding import confidence
from edge_hwr.decoding.confidence import Evidence
from edge_hwr.decoding.ctc import BLANK, Choices, choices, spell
from edge_hwr.decoding.helpers import Crew, Searches
from edge_hwr.decoding.language import Language, NoLanguage
from edge_hwr.decoding.search import Effort, Reading, Search, Stretch, Task, Weights
from edge_hwr.decoding.terms import Terms
from edge_hwr.errors import ModelError, UsageError
from edge_hwr.files import read_text

LANGUAGE_SAMPLE = 300  # characters
FIRST_LANGUAGE_LEAD = 3.0  # nats: a few doubtful letters or a number are read in the bundle's first language
MOST_ALTERNATIVES = 4
# These cancel NoLanguage's scores, so that only the user's terms move a reading.
NO_WEIGHTS = Weights(0.5, 0.0, 0.0, 0.0, -0.5 * NoLanguage.LETTER, -0.5 * NoLanguage.LETTER)


@dataclass(frozen=True)
class DecodedWord:
    text: str
    start: int  # first frame
    end: int  # one past the last frame
    confidence: float
    alternatives: tuple[str, ...] = ()


class Unrated(NamedTuple):
    text: str
    start: int
    end: int
    alternatives: tuple[str, ...]
    evidence: Evidence


class Decoder:
    def __init__(
        self,
        bundle: Bundle,
        language: str = "auto",
        use_lm: bool = True,
        words: Iterable[str] = (),
        effort: Effort = Effort(),  # noqa: B008 (it is frozen)
        cores: int = 1,
    ) -> None:
        if use_lm and language != "auto" and language not in bundle.languages:
            choice = ", ".join(["auto", *bundle.languages])
            raise UsageError(f"The model has no language {language!r}: give --lang one of {choice}, or use --no-lm.")
        own_words = read_text(bundle.file(bundle.words)).splitlines() if bundle.words and use_lm else []
        terms = Terms([words] if isinstance(words, str) else words, own_words)
        search = partial(Search, terms=terms, effort=effort, alphabet=bundle.alphabet)
        self._alphabet, self._effort = bundle.alphabet, effort
        self._named = None if language == "auto" else language
        self._languages: dict[str, Language] = {}
        searches: Searches = {self._named: search(NoLanguage(), NO_WEIGHTS)}
        self._coefficients = {self._named: confidence.WITHOUT_LANGUAGE}
        try:
            for code, entry in bundle.languages.items():
                if use_lm and language in ("auto", code):
                    model = Language.of(bundle, code)
                    self._languages[code] = model
                    searches[code] = search(model, Weights(**_numbers(entry, "weights")))
                    self._coefficients[code] = confidence.WITH_LANGUAGE._replace(**_numbers(entry, "confidence"))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ModelError(f"{bundle.folder / MANIFEST} is damaged: copy or export the model again.") from error
        self._crew = Crew(searches, cores - 1)

    def decode(self, lines: Sequence[np.ndarray]) -> tuple[str | None, list[list[DecodedWord]]]:
        """Return the language and each line's words, given (frames, classes) log-probabilities in reading order."""
        code, unrated = self.find_words(lines)
        rates = iter(confidence.rate([word.evidence for line in unrated for word in line], self._coefficients[code]))
        return code, [
            [DecodedWord(text, start, end, next(rates), others) for text, start, end, others, _ in line]
            for line in unrated
        ]

    def find_words(self, lines: Sequence[np.ndarray]) -> tuple[str | None, list[list[Unrated]]]:
        """Like `decode`, but with the evidence for each word in place of its confidence."""
        page = choices(lines, self._alphabet, self._effort.depth, self._effort.characters)
        texts = [spell(line.best, self._alphabet) for line in page]
        code = self._named or self._choose_language(texts)
        befores: Iterable[str] = accumulate(texts, lambda earlier, text: text or earlier, initial="")
        tasks = [Task(line.steps, len(line.best), before) for line, before in zip(page, befores, strict=False)]
        readings = self._crew.search(code, tasks)
        return code, [list(self._words(*pair)) for pair in zip(readings, page, strict=True)]

    def _choose_language(self, texts: list[str]) -> str | None:
        step = sum(map(len, texts)) // LANGUAGE_SAMPLE + 1
        sample = " ".join(sorted(texts, key=len, reverse=True)[::step]).strip()
        if not sample or not self._languages:
            return None
        fits = {code: language.fit(sample) for code, language in self._languages.items()}
        fits[next(iter(fits))] += FIRST_LANGUAGE_LEAD
        return max(fits, key=fits.__getitem__)

    def _words(self, stretches: Reading, line: Choices) -> Iterator[Unrated]:
        inked = np.flatnonzero((line.best != BLANK) & (line.best != self._alphabet.find(" ") + 1)).tolist()
        doubt = line.doubt / max(sum(len(word.text) + 1 for part in stretches for word in part.words), 1)
        left = 0
        for stretch in stretches:
            rivals = [(text.split(), share) for text, share in stretch.rivals.items()]
            for place, word in enumerate(stretch.words):
                right = max(word.end, left + 1)
                frames = inked[bisect_left(inked, left) : bisect_left(inked, right)] or [left, right - 1]
                share = sum([share for texts, share in rivals if word.text in texts])
                evidence = confidence.evidence(word, share, doubt)
                yield Unrated(word.text, frames[0], frames[-1] + 1, _alternatives(stretch, place, rivals), evidence)
                left = right


def _numbers(entry: dict[str, Any], key: str) -> dict[str, float]:
    return {name: float(value) for name, value in entry.get(key, {}).items()}


def _alternatives(stretch: Stretch, place: int, rivals: list[tuple[list[str], float]]) -> tuple[str, ...]:
    """What the stretch's other readings have in this word's place, likeliest first."""
    count = len(stretch.words)
    found = [" ".join(texts) if count == 1 else texts[place] for texts, _ in rivals if count in (1, len(texts))]
    return tuple([text for text in dict.fromkeys(found) if text and text != stretch.words[place].text])[
        :MOST_ALTERNATIVES
    ]
