"""CTC prefix beam search over one line.

The character model scores each letter as it comes. The word model revises that score once, at the word's end. A sure
space closes a stretch of the line: its rival readings are noted, and only the best few go on.
"""

from dataclasses import dataclass
from math import exp, log1p
from operator import itemgetter
from typing import NamedTuple

from edge_hwr.decoding.casing import SWITCH, is_switch
from edge_hwr.decoding.language import Language, NoLanguage, State, WordState
from edge_hwr.decoding.rarity import rarity
from edge_hwr.decoding.terms import Terms

LINE_END_HYPHEN = -4.0
CONTEXT_WORDS, CONTEXT_CHARACTERS = 2, 5  # as far as the models see
# No spelling speaks against reading one wide digit as two, so a doubtful gap between them counts for less.
SPLIT_DIGIT = 0.37
HIGHEST_FLOOR = 0.25  # the best prefix can always go on
_SPACE_ONLY = [(" ", 1.0)]
_first = itemgetter(0)


class Steps(NamedTuple):
    """The frames of a line that decide something. Odds are against the frame's likeliest class."""

    frames: list[int]
    after_blank: list[bool]  # whether a sure blank came just before
    blank: list[float]  # its odds
    counts: list[int]  # how many of the next two belong to each frame, likeliest first
    characters: str
    odds: list[float]


class Task(NamedTuple):
    """A line to search. It needs no other line's result, so the lines of a page can be searched side by side."""

    steps: Steps
    length: int  # in frames
    before: str  # the network's own reading of the line before


@dataclass(frozen=True)
class Weights:
    """How the models count against the network. All but the first four are in nats."""

    language: float = 0.55  # the weight of both models together
    word_share: float = 0.5  # the word model's part of it
    case: float = 0.5
    rarity: float = 0.3
    character_bonus: float = 1.0
    space_bonus: float = 0.3
    unknown_word: float = -4.0  # the most that the word model holds against a word
    fresh_start: float = -1.0  # for a line that does not go on from the one before


@dataclass(frozen=True)
class Effort:
    depth: float = 6.0  # characters this many nats below a frame's best are not tried
    characters: int = 6  # for each frame, at most
    width: int = 20  # prefixes in the beam, at most
    margin: float = 7.0  # prefixes this many nats below the best are dropped
    finished: int = 8  # the same two, for prefixes whose word is put to the word model at a sure space
    finished_margin: float = 5.5
    carried: int = 2  # and for those that go on beyond it
    carried_margin: float = 2.0


class FoundWord(NamedTuple):
    text: str
    end: int  # the frame of the space after it
    score: float  # its log-probability under the language models
    case: float  # that of its case
    known: bool


class Stretch(NamedTuple):
    """The words between two sure spaces."""

    words: tuple[FoundWord, ...]
    rivals: dict[str, float]  # each reading of the stretch, with its probability


Reading = tuple[Stretch, ...]


class History(NamedTuple):
    """A prefix's finished words."""

    state: WordState
    past: Reading = ()
    words: tuple[FoundWord, ...] = ()  # those since `past`


@dataclass(slots=True, eq=False)
class Prefix:
    """A reading of the line so far."""

    history: History
    state: State
    children: dict[str, "Prefix"]
    gain: float = 1.0  # what the step from its parent multiplies a probability by
    word: str = ""  # the unfinished word
    last: str = " "
    spelled: float = 0.0  # the word's score under the character model
    stem: float = 0.0  # the same without its last character
    switches: float = 0.0  # the weighted cost of its changes of case
    paid: float = 0.0  # the weighted score that it has been charged so far


# A prefix's probability, the part of it that ends in its last character and not in a blank, and the prefix.
Beam = list[tuple[float, float, Prefix]]


class Search:
    def __init__(
        self, language: Language | NoLanguage, weights: Weights, terms: Terms, effort: Effort, alphabet: str
    ) -> None:
        self._language, self._terms, self._weights, self._effort = language, terms or None, weights, effort
        self._bonus = {letter: weights.character_bonus + weights.rarity * rarity(letter) for letter in alphabet}

    def line(self, task: Task) -> Reading:
        return self._best(task.steps, task.length, self._openings(task.before.split()[-CONTEXT_WORDS:])).history.past

    def _openings(self, before: list[str]) -> Beam:
        """A line starts afresh, goes on from the last one, or finishes a word that the last one broke off."""
        language = self._language
        fresh = Prefix(History(language.first_word_state), language.first_state, {})
        if not before or language.first_state is None:
            return [(1.0, 0.0, fresh)]
        word_state = language.first_word_state
        for word in before:
            word_state = language.word(word_state, word)[0]
        history = History(word_state)
        beam = [(1.0, 0.0, Prefix(history, self._state_after(" ".join(before) + " "), {}))]
        beam.append((exp(self._weights.fresh_start), 0.0, fresh))
        if _is_broken_off(before[-1]):
            beam.append((1.0, 0.0, Prefix(history, self._state_after(before[-1][:-1]), {})))
        return beam

    def _state_after(self, text: str) -> State:
        state = self._language.first_state
        for character in text[-CONTEXT_CHARACTERS:]:
            state = self._language.character(state, character)[0]
        return state

    def _best(self, steps: Steps, length: int, beam: Beam) -> Prefix:
        width, cutoff = self._effort.width, exp(-self._effort.margin)
        choices, end = list(zip(steps.characters, steps.odds, strict=True)), 0
        last = len(steps.characters.rstrip())  # a space after it must leave the last word for the line's end to close
        for index, after_blank, blank, count in zip(*steps[:4], strict=True):
            options, end = choices[end : end + count], end + count
            if not blank and options == _SPACE_ONLY:
                beam = self._close(beam, index) if end <= last else beam
                continue
            scale = 1 / beam[0][0]
            # A step that falls below a full beam's tail is seldom saved by the models, so they are not asked.
            floor = min(max(cutoff, beam[-1][0] * scale), HIGHEST_FLOOR) if len(beam) == width else cutoff
            inked: dict[Prefix, float] = {}
            for total, ink, prefix in beam:
                total *= scale
                for character, odds in options:
                    mass = total * odds
                    if mass < floor:
                        break
                    if character == prefix.last and (character == " " or not after_blank):
                        held = mass if character == " " else ink * scale * odds
                        inked[prefix] = inked.get(prefix, 0.0) + held
                        mass = (mass - held) * (SPLIT_DIGIT if character.isdecimal() else 1)
                        if mass < floor:
                            continue
                    child = prefix.children.get(character)
                    if child is None:
                        child = self._end_word(prefix, index) if character == " " else self._add(prefix, character)
                        prefix.children[character] = child
                    inked[child] = inked.get(child, 0.0) + mass * child.gain
            scale *= blank
            beam = [(total * scale + (ink := inked.pop(p, 0.0)), ink, p) for total, _, p in beam] if blank else []
            beam += [(ink, ink, prefix) for prefix, ink in inked.items()]
            if len(beam) > 1:
                beam.sort(key=_first, reverse=True)
                del beam[width:]
                least = beam[0][0] * cutoff
                while beam[-1][0] < least:
                    beam.pop()
        return self._close(beam, length, ends_line=True)[0][2]

    def _add(self, parent: Prefix, character: str) -> Prefix:
        state, score = self._language.character(parent.state, character)
        word, switches = parent.word + character, parent.switches
        spelled = score = parent.spelled + score
        if self._terms is not None:
            score = max(score, self._terms.promise(word))
        if not word.islower() and is_switch(parent.word, character):
            switches += self._weights.case * SWITCH
        paid = self._weights.language * score + switches
        gain = exp(paid - parent.paid + self._bonus[character])
        return Prefix(parent.history, state, {}, gain, word, character, spelled, parent.spelled, switches, paid)

    def _end_word(self, parent: Prefix, index: int, ends_line: bool = False) -> Prefix:
        weights, word, (word_state, past, words) = self._weights, parent.word, parent.history
        state, score = self._language.character(parent.state, " ")
        word_state, as_word, case, known = self._language.word(word_state, word)
        spelled = parent.spelled + score
        score = spelled + weights.word_share * (_log_add(as_word, spelled + weights.unknown_word) - spelled)
        if self._terms is not None:
            as_term, term_case = self._terms.score(word)
            if as_term > score:
                case, known = max(case, term_case), True
            score = _log_add(score, as_term)
        if ends_line and _is_broken_off(word):
            score = max(score, parent.stem + LINE_END_HYPHEN)
        history = History(word_state, past, (*words, FoundWord(word, index, score, case, known)))
        due = weights.language * score + weights.case * case + weights.space_bonus
        return Prefix(history, state, {}, exp(max(-100.0, min(100.0, due - parent.paid))))

    def _close(self, beam: Beam, index: int, ends_line: bool = False) -> Beam:
        """End the stretch, and keep for each of its best readings the best way to it."""
        ended, least = [], beam[0][0] * exp(-self._effort.finished_margin)
        for total, _, prefix in beam[: self._effort.finished]:
            if total < least:
                break
            if prefix.word:
                prefix = self._end_word(prefix, index, ends_line)
                total *= prefix.gain
            ended.append((total, prefix))
        ended.sort(key=_first, reverse=True)
        whole, least = sum(map(_first, ended)), ended[0][0] * exp(-self._effort.carried_margin)
        rivals: dict[str, float] = {}
        carried: Beam = []
        for total, prefix in ended:
            word_state, past, words = prefix.history
            text = " ".join([word.text for word in words])
            if (text not in rivals or not text) and total >= least and len(carried) < self._effort.carried:
                history = History(word_state, (*past, Stretch(words, rivals)) if text else past)
                carried.append((total / whole, 0.0, Prefix(history, prefix.state, {})))
            rivals[text] = rivals.get(text, 0.0) + total / whole
        return carried


def _is_broken_off(word: str) -> bool:
    return word.endswith("-") and word[-2:-1].isalpha()


def _log_add(a: float, b: float) -> float:
    return a + log1p(exp(b - a)) if a > b else b + log1p(exp(a - b))
