"""Put recognised lines together as a page's lines and words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge_hwr.decoding.decoder import DecodedWord
from edge_hwr.layout import Placement
from edge_hwr.page import Line, Points, Word
from edge_hwr.strips import MARGIN
from edge_hwr.track import BASELINE_DROP, OUTLINE_REACH, Track

# In Track.size: how far a word's ink extends before and after its frames. The network emits a letter as it begins.
WORD_REACH = (-0.4, 2.1)
OUTLINE_STEP = 16  # in Track.size


@dataclass(frozen=True, eq=False)
class Found:
    track: Track
    scores: np.ndarray
    placement: Placement


def assemble(found: Sequence[Found], words: Sequence[Sequence[DecodedWord]], size: tuple[int, int]) -> tuple[Line, ...]:
    lines: list[Line] = []
    for one, decoded in zip(found, words, strict=True):
        if decoded:
            line = _line(one, decoded, size)
            lines.append(_joined(lines.pop(), line) if one.placement.same_row and lines else line)
    return tuple(lines)


def _line(found: Found, decoded: Sequence[DecodedWord], size: tuple[int, int]) -> Line:
    track, length = found.track, found.track.length
    frame = (length + 2 * MARGIN * track.size) / len(found.scores)
    spans = np.array([(word.start, word.end) for word in decoded]) * frame
    spans += (np.array(WORD_REACH) - MARGIN) * track.size
    ends = spans.ravel()
    crossed = np.flatnonzero(ends[1:] < ends[:-1])
    ends[crossed] = ends[crossed + 1] = (ends[crossed] + ends[crossed + 1]) / 2
    steps = np.linspace(min(0, ends[0]), max(length, ends[-1]), 2 + int(length / (OUTLINE_STEP * track.size)))
    across = np.array([-OUTLINE_REACH, OUTLINE_REACH, BASELINE_DROP]) * track.size
    grid = np.clip(np.rint(track.grid(np.concatenate([ends, steps]), across)), 0, size).astype(int)
    top, bottom, base = ([(x, y) for x, y in row] for row in grid.tolist())
    words = tuple(
        Word(word.text, (top[at], top[at + 1], bottom[at + 1], bottom[at]), word.confidence, word.alternatives)
        for at, word in zip(range(0, len(ends), 2), decoded, strict=True)
    )
    place, rest = found.placement, slice(len(ends), None)
    outline = (*top[rest], *bottom[rest][::-1])
    return Line(words, outline, tuple(base[rest]), place.starts_paragraph, place.indent, place.side)


def _joined(left: Line, right: Line) -> Line:
    half = len(left.outline) // 2
    outline: Points = left.outline[:half] + right.outline + left.outline[half:]
    return replace(left, words=left.words + right.words, outline=outline, baseline=left.baseline + right.baseline)
