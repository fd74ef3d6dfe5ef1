"""Where a line of writing runs on a picture."""

import math
from dataclasses import dataclass

import numpy as np

from edge_hwr.page import Points

# In units of Track.size, from the centre curve.
OUTLINE_REACH = 2.6
BASELINE_DROP = 1.0


@dataclass(frozen=True, eq=False)
class Track:
    centre: np.ndarray  # (n >= 2, 2) x and y through the middle of the ink, in reading direction
    size: float  # the ink's standard deviation across that curve: about half an x-height

    @property
    def length(self) -> float:
        return float(self._distances()[-1])

    def scaled(self, factor: float) -> "Track":
        return Track((self.centre + 0.5) * factor - 0.5, self.size * factor)

    def transformed(self, matrix: np.ndarray) -> "Track":
        """The track under a 2x3 affine map that turns, shifts and scales evenly."""
        scale = math.hypot(matrix[0, 0], matrix[1, 0])
        return Track(self.centre @ matrix[:, :2].T + matrix[:, 2], self.size * scale)

    def grid(self, along: np.ndarray, across: np.ndarray) -> np.ndarray:
        """Points (len(across), len(along), 2), `along` pixels from the start and `across` pixels below the curve."""
        distances, curve = self._distances(), self.centre @ (1, 1j)
        steps = curve[1:] - curve[:-1]
        headings = np.concatenate([steps[:1], (steps[1:] + steps[:-1]) / 2, steps[-1:]])
        inside = np.minimum(np.maximum(along, 0), distances[-1])
        heading = np.interp(inside, distances, headings)
        heading /= np.maximum(np.abs(heading), 1e-9)
        middle = np.interp(inside, distances, curve) + (along - inside) * heading
        rows = np.ones((len(across), 2), np.float32)
        rows[:, 1] = across
        points = rows @ np.array([middle, 1j * heading], np.complex64).view(np.float32)
        return points.reshape(len(across), len(along), 2)

    def part(self, start: float, end: float, steps: int | None = None) -> "Track":
        along = np.linspace(start, end, steps or len(self.centre))
        return Track(self.grid(along, np.zeros(1))[0].astype(float), self.size)

    def outline(self, start: float, end: float, steps: int) -> Points:
        top, bottom = self.grid(np.linspace(start, end, steps), np.array([-1, 1]) * OUTLINE_REACH * self.size)
        return _whole(np.concatenate([top, bottom[::-1]]))

    def baseline(self, steps: int) -> Points:
        return _whole(self.grid(np.linspace(0, self.length, steps), np.array([BASELINE_DROP * self.size]))[0])

    def _distances(self) -> np.ndarray:
        distances, steps = np.zeros(len(self.centre)), self.centre[1:] - self.centre[:-1]
        np.hypot(steps[:, 0], steps[:, 1]).cumsum(out=distances[1:])
        return distances


def _whole(points: np.ndarray) -> Points:
    return tuple((x, y) for x, y in np.rint(points).astype(int).tolist())
