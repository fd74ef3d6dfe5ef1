"""Tell writing from the specks, bindings and show-through that the detector let through."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from edge_hwr import strips
from edge_hwr.decoding.ctc import BLANK, spell
from edge_hwr.ink import flatten
from edge_hwr.recogniser import Recogniser

# The mean probability of a line's characters.
GUESSWORK, DOUBTFUL = 0.47, 0.8
PALE = 80  # of 255: show-through takes less of the paper's light than this
SHORT = 5  # characters: so few may make sense in a mirror too
MIRROR_TRIALS = 4


@dataclass(frozen=True, eq=False)
class Candidate:
    """What the recogniser makes of something that may be a line."""

    strip: np.ndarray
    scores: np.ndarray
    text: str
    sureness: float
    legible: int  # frames that hold a character beyond doubt
    suspect: bool  # pale, and doubtful or short


def candidate(gray: np.ndarray, strip: np.ndarray, scores: np.ndarray, alphabet: str) -> Candidate:
    best, written = _characters(scores)
    sureness, legible = float(written.sum()) / max(len(written), 1), _legible(written)
    suspect = (sureness < DOUBTFUL or legible <= SHORT) and _is_pale(gray)
    return Candidate(strip, scores, spell(best, alphabet), sureness, legible, suspect)


def rough_texts(lines: Sequence[Candidate], recogniser: Recogniser) -> list[str]:
    """Each candidate's text, or nothing if it is not writing."""

    @cache
    def mirror_gain(line: Candidate) -> int:
        """Both ways, since nothing tells which way up a page of show-through lies."""
        mirrored = (line.strip[:, ::-1], line.strip[::-1])
        return max(_legible(_characters(recogniser(strip))[1]) for strip in mirrored) - line.legible

    # A few mirrored words are too little to judge by, so the page is judged first.
    suspects = sorted((line for line in lines if line.suspect), key=lambda line: -line.strip.size)
    shows_through = sum(map(mirror_gain, suspects[:MIRROR_TRIALS])) > 0

    def is_writing(line: Candidate) -> bool:
        if shows_through and line.suspect:
            return line.sureness > DOUBTFUL and mirror_gain(line) < -1
        return line.sureness > GUESSWORK or line.legible > 1

    return [line.text if any(map(str.isalnum, line.text)) and is_writing(line) else "" for line in lines]


def _characters(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's likeliest class, and the probabilities of those that are characters."""
    best = scores.argmax(axis=1)
    return best, np.exp(scores[np.arange(len(best)), best][best != BLANK])


def _legible(probabilities: np.ndarray) -> int:
    return int(np.count_nonzero(probabilities > 0.9))


def _is_pale(gray: np.ndarray) -> bool:
    ink = strips.middle(flatten(gray, strips.STROKE_REACH), strips.BODY)
    return bool(np.count_nonzero(ink >= PALE) < 0.03 * ink.size)
