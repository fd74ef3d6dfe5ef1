"""The network's own reading, and the few choices in it that are worth a search."""

from collections.abc import Sequence
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np

from edge_hwr.decoding.search import Steps

BLANK = 0
SURE_SPACE = 0.97


class Choices(NamedTuple):
    steps: Steps  # without sure blanks and sure repeats, which decide nothing
    best: np.ndarray  # the likeliest class of every frame
    doubt: float  # minus the log-probability of that path


def greedy(log_probs: np.ndarray, alphabet: str) -> str:
    """Read the likeliest class of each frame."""
    return spell(log_probs.argmax(axis=1), alphabet)


def spell(best: np.ndarray, alphabet: str) -> str:
    starts = best != BLANK
    starts[1:] &= best[1:] != best[:-1]
    return " ".join("".join([alphabet[index - 1] for index in best[starts].tolist()]).split())


def choices(lines: Sequence[np.ndarray], alphabet: str, depth: float, most: int) -> list[Choices]:
    """Keep for each frame its `most` likeliest characters that lie within `depth` nats of the best class."""
    if not lines:
        return []
    # From here on the lines lie end to end, since one of them is too little work for NumPy.
    space = alphabet.find(" ") + 1 or -1
    best, top, near, scores = map(np.concatenate, zip(*(_near_best(line, depth, space) for line in lines), strict=True))
    lengths = [len(line) for line in lines]
    bounds, frames = np.cumsum([0, *lengths]), np.concatenate([np.arange(length) for length in lengths])
    rows, classes = np.divmod(np.flatnonzero(near), len(alphabet) + 1)
    odds = np.exp(scores - top[rows])

    sure = np.bincount(rows, minlength=len(best)) == 1
    idle = sure & (best == BLANK)
    after_blank = np.roll(idle, 1) | (frames == 0)
    idle[1:] |= sure[1:] & sure[:-1] & (best[1:] == best[:-1]) & (frames[1:] > 0)
    blank = classes == BLANK
    blank_odds = np.bincount(rows[blank], odds[blank], len(best))

    tried = np.flatnonzero(~blank & ~idle[rows])
    tried = tried[np.argsort(2 * rows[tried] - odds[tried], kind="stable")]  # by frame, and then likeliest first
    tried = tried[np.arange(len(tried)) - rows[tried].searchsorted(rows[tried]) < most]
    steps, counts = np.flatnonzero(~idle), np.bincount(rows[tried], minlength=len(best))
    by_step = [column[steps].tolist() for column in (frames, after_blank, blank_odds, counts)]
    by_choice = "".join([alphabet[index] for index in (classes[tried] - 1).tolist()]), odds[tried].tolist()
    spans = _slices(bounds), _slices(steps.searchsorted(bounds)), _slices(rows[tried].searchsorted(bounds))
    return [
        Choices(
            Steps._make([*(column[stepped] for column in by_step), *(column[chosen] for column in by_choice)]),
            best[whole],
            -float(top[whole].sum()),
        )
        for whole, stepped, chosen in zip(*spans, strict=True)
    ]


def _slices(bounds: np.ndarray) -> list[slice]:
    return [slice(start, end) for start, end in pairwise(bounds.tolist())]


def _near_best(log_probs: np.ndarray, depth: float, space: int) -> tuple[np.ndarray, ...]:
    """Each frame's best class and its score, where the classes near to it are, and their scores."""
    best = log_probs.argmax(axis=1)
    top = log_probs[np.arange(len(best)), best]
    near = log_probs >= np.where((best == space) & (top > log(SURE_SPACE)), top, top - depth)[:, None]
    return best, top, near, log_probs[near]
