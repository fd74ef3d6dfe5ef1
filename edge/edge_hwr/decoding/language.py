"""One language's KenLM models. Scores are natural logarithms of probabilities."""

import math
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import kenlm

from edge_hwr.bundle import Bundle
from edge_hwr.decoding import casing
from edge_hwr.decoding.tokens import symbols, tokens
from edge_hwr.errors import ModelError

LN10 = math.log(10)
FLOOR = -12.0  # no character costs more, so that clear writing always outweighs the model
DIGIT = -1.5  # the choice among the digits, which the models see as one
UNKNOWN_TOKEN, UNKNOWN_LETTER = -11.0, -2.3
CACHE_SIZE = 4096

State = Any  # KenLM's, which has no type stubs
WordState = tuple[State, int]  # with the mode of `casing`
# A way to take a token: its form in the vocabulary if any, a score to add, its case's costs, and the modes after it.
Form = tuple[str | None, float, casing.Costs, tuple[int, ...]]


class NoLanguage:
    """Finds every character equally likely and knows no words."""

    LETTER = -2.5
    first_state: State = None
    first_word_state: WordState = (None, casing.OPENING)

    def character(self, state: State, character: str) -> tuple[State, float]:
        return state, self.LETTER

    def word(self, state: WordState, word: str) -> tuple[WordState, float, float, bool]:
        return state, -math.inf, 0.0, False


class Language:
    def __init__(self, characters: Path, words: Path, alphabet: str) -> None:
        self._characters_path, self._words_path, self._alphabet = characters, words, alphabet
        self._characters = _load(characters)
        self._symbols = {letter: (symbols(letter), DIGIT * letter.isdecimal()) for letter in f"{alphabet} "}
        self._forms = lru_cache(CACHE_SIZE)(self._find_forms)
        self._no_context = kenlm.State()
        self._characters.NullContextWrite(self._no_context)
        self.first_state = self.character(_beginning(self._characters), " ")[0]

    @classmethod
    def of(cls, bundle: Bundle, code: str) -> "Language":
        entry = bundle.languages[code]
        return cls(bundle.file(entry["characters"]), bundle.file(entry["words"]), bundle.alphabet)

    def __reduce__(self) -> tuple[type["Language"], tuple[Path, Path, str]]:
        return Language, (self._characters_path, self._words_path, self._alphabet)

    @cached_property
    def _words(self) -> kenlm.Model:
        return _load(self._words_path)

    @cached_property
    def first_word_state(self) -> WordState:
        return _beginning(self._words), casing.OPENING

    def character(self, state: State, character: str) -> tuple[State, float]:
        """The state after the character, and its score."""
        symbol, extra = self._symbols[character]
        following = kenlm.State()
        score = self._characters.BaseScore(state, symbol, following) * LN10
        return following, (score if score > FLOOR else FLOOR) + extra

    def word(self, state: WordState, word: str) -> tuple[WordState, float, float, bool]:
        """For what stands between two spaces: the state after it, its score, its case's, and whether it is known."""
        history, mode = state
        total, case, known = 0.0, 0.0, True
        for forms in self._forms(word):
            best = None
            for form, score, costs, modes in forms:
                if form is None:
                    following, known = self._no_context, False
                else:
                    following = kenlm.State()
                    score += self._words.BaseScore(history, form, following) * LN10
                if best is None or score + costs[mode] > best[0] + best[1]:
                    best = score, costs[mode], following, modes[mode]
            assert best
            score, cost, history, mode = best
            total, case = total + score, case + cost
        return (history, mode), total, case, known

    def fit(self, text: str) -> float:
        """How much the text looks like this language."""
        return self._characters.score(" ".join(symbols(f" {text} ")), eos=False) * LN10

    def _find_forms(self, word: str) -> list[list[Form]]:
        found, vocabulary = [], self._words
        for token in tokens(word):
            spellings = dict.fromkeys((token, token.lower(), token.capitalize(), token.upper()))
            forms: list[str | None] = [form for form in spellings if form in vocabulary]
            score = DIGIT * token.count("0") + (0 if forms else UNKNOWN_TOKEN + UNKNOWN_LETTER * len(token))
            found.append([(f, score, casing.costs(f, token), casing.modes_after(f, token)) for f in forms or [None]])
        return found


def _beginning(model: kenlm.Model) -> State:
    state = kenlm.State()
    model.BeginSentenceWrite(state)
    return state


def _load(path: Path) -> kenlm.Model:
    config = kenlm.Config()
    config.load_method = kenlm.LoadMethod.LAZY  # mapped, so only the parts in use take time and memory
    config.show_progress = False
    try:
        return kenlm.Model(bytes(path), config)
    except (OSError, UnicodeError) as error:
        raise ModelError(f"{path} is damaged: copy the model folder again, or run `build-lm`.") from error
