"""Cut a line out of a picture as the straight strip of ink that the recogniser reads. Training does the same."""

import cv2
import numpy as np

from edge_hwr.ink import Pyramid, flatten, stretch_contrast
from edge_hwr.track import Track

HEIGHT = 48
SIZE = 7.2  # Track.size within a strip
FRAME = 4  # strip columns for each output of the recogniser
STRIDE = 2 * FRAME  # the recogniser emits two frames at a time
MARGIN = 2.0  # paper kept before and after a line, in Track.size
MAX_WIDTH = 16384
STROKE_REACH = 15
BODY = 10  # rows on each side of the centre that hold the small letters
STROKE_PITCH = 8.0  # strip columns from one stroke to the next: about three frames a character
USUAL_SQUEEZE = 0.92
PRIOR_STROKES = 8  # a word or two says little about a hand's width, so the usual width gets a vote


def strip_of(pyramid: Pyramid, track: Track) -> np.ndarray:
    return strip_from(cut(pyramid, track))


def strip_from(gray: np.ndarray) -> np.ndarray:
    return normalise_width(ink_of(gray))


def cut(pyramid: Pyramid, track: Track, height: int = HEIGHT, size: float = SIZE, margin: float = MARGIN) -> np.ndarray:
    """The gray picture along `track`, margins included, scaled so that the track's size becomes `size`."""
    level, scale = pyramid.level_for(track.size / size)
    track = track.scaled(scale)
    step, margin, length = track.size / size, margin * track.size, track.length
    along = np.linspace(-margin, length + margin, min(round((length + 2 * margin) / step), MAX_WIDTH))
    points = track.grid(along, (np.arange(height) - (height - 1) / 2) * step)
    return cv2.remap(level, points, None, cv2.INTER_LINEAR, borderValue=(255,))


def ink_of(gray: np.ndarray) -> np.ndarray:
    ink = flatten(gray, STROKE_REACH)
    return stretch_contrast(ink, middle(ink, BODY))


def normalise_width(ink: np.ndarray, stretch: float = 1.0) -> np.ndarray:
    """Bring narrow and wide hands to one stroke pitch."""
    marks = middle(ink, 4)[::2] > 96
    strokes = np.count_nonzero(marks[:, 1:] > marks[:, :-1]) / len(marks)
    written = np.count_nonzero(np.convolve(marks.any(axis=0), np.ones(15), "same"))
    squeeze = STROKE_PITCH * (strokes + PRIOR_STROKES) / (written + PRIOR_STROKES * STROKE_PITCH / USUAL_SQUEEZE)
    return resize_width(ink, ink.shape[1] * min(max(squeeze, 0.5), 1.65) * stretch)


def resize_width(ink: np.ndarray, width: float) -> np.ndarray:
    return cv2.resize(ink, (max(round(width / STRIDE), 2) * STRIDE, len(ink)))


def middle(ink: np.ndarray, reach: int) -> np.ndarray:
    return ink[len(ink) // 2 - reach : len(ink) // 2 + reach]
