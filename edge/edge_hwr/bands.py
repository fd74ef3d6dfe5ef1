"""From the detector's maps to tracks. Points and directions are complex numbers, x + iy, in its input's pixels."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edge_hwr.tracing import curve_through
from edge_hwr.track import Track

HALF_WIDTH = 0.6  # of a band, in Track.size
ON_BAND = -0.4  # logit
SURE = 1.0  # the logit that a band must reach somewhere
SMOOTHING = 8  # in Track.size, as are the next two
WIDEST_GAP = 3.5  # between two bands of one line
LARGEST_STEP = 1.2


@dataclass(frozen=True, eq=False)
class Band:
    points: np.ndarray
    size: float
    heading: complex

    @property
    def length(self) -> float:
        """In proportion to the length of the line, counted in its own size."""
        return len(self.points) / self.size**2

    @cached_property
    def _stretch(self) -> complex:
        """Its angle is twice that of the long axis."""
        offsets = self.points - self.points.sum() / len(self.points)
        return complex((offsets * offsets).sum()) / len(offsets) / self.size**2

    def direction(self, page: complex) -> complex:
        """Along the band if it is long, else as the page runs; a sideways note keeps its own."""
        stretch = self._stretch
        sideways = abs(stretch) > 2 and (stretch / page**2).real < 0
        usual = self.heading / max(abs(self.heading), 1e-6) if sideways else page
        axis = (stretch + 3 * usual**2) ** 0.5
        return complex(axis / abs(axis) * (1 if (axis * usual.conjugate()).real >= 0 else -1))

    def track(self, page: complex) -> Track:
        direction = self.direction(page)
        level = self.points / direction
        curve = curve_through(level.real, level.imag, self.size, SMOOTHING) @ (1, 1j) * direction
        return Track(np.column_stack([curve.real, curve.imag]), self.size)


class Bands(list[Band]):
    @property
    def size(self) -> float:
        """That of the typical line, by length."""
        return float(np.median(np.repeat([band.size for band in self], self._lengths())))

    @property
    def heading(self) -> complex:
        return complex(np.average([band.heading for band in self], weights=self._lengths())) if self else 1

    def direction(self, heading: complex) -> complex:
        """`heading`, made exact by the bands' own slopes."""
        page = heading / abs(heading) if heading else 1
        slopes = np.angle([band.direction(page) / page for band in self])
        return page * complex(np.exp(1j * np.median(slopes.repeat(self._lengths()))))

    def tracks(self, heading: complex) -> list[Track]:
        if not self:
            return []
        page = self.direction(heading)
        tracks = [band.track(page) for band in self]
        return [
            tracks[group[0]] if len(group) == 1 else _joined([self[index] for index in group]).track(page)
            for group in _broken_lines(tracks)
        ]

    def _lengths(self) -> list[int]:
        return [int(band.length) + 1 for band in self]


def find_bands(maps: np.ndarray) -> Bands:
    rows, columns = maps.shape[:2]
    logits = maps[..., :4].reshape(rows, columns, 2, 2).transpose(0, 2, 1, 3).reshape(2 * rows, 2 * columns)
    on_band = logits > ON_BAND
    labels = cv2.connectedComponents(on_band.view(np.uint8), connectivity=4)[1]
    found = np.flatnonzero(on_band)
    if not len(found):
        return Bands()
    found = found[np.argsort(labels.ravel()[found], kind="stable")]
    starts = np.flatnonzero(np.diff(labels.ravel()[found], prepend=0))
    y, x = np.divmod(found, 2 * columns)
    counts = np.diff(starts, append=len(found))
    means = np.add.reduceat(maps[y // 2, x // 2, 4:], starts) / counts[:, None]
    peaks = np.maximum.reduceat(logits[y, x], starts)
    groups = np.split(2 * (x + 1j * y) + (0.5 + 0.5j), starts[1:])
    return Bands(
        Band(points, float(np.exp(log_size)), complex(cos, sin))
        for points, (log_size, cos, sin), peak in zip(groups, means, peaks, strict=True)
        if peak > SURE and 4 * len(points) > np.exp(2 * log_size)
    )


def _broken_lines(tracks: list[Track]) -> list[list[int]]:
    """The indices of tracks that carry on from one another."""
    first, last, before_last = (np.array([track.centre[at] for track in tracks]) @ (1, 1j) for at in (0, -1, -2))
    sizes = np.array([track.size for track in tracks])
    onward = (last - before_last) / np.abs(last - before_last)
    groups = {index: [index] for index in range(len(tracks))}
    for index in range(len(tracks)):
        gaps = (first - last[index]) / onward[index] / np.maximum(sizes, sizes[index])
        near = (np.abs(gaps.imag) < LARGEST_STEP) & (gaps.real > -1.5) & (gaps.real < WIDEST_GAP)
        for other in near.nonzero()[0].tolist():
            alike = abs(np.log(sizes[other] / sizes[index])) < 0.5 and (onward[other] / onward[index]).real > 0.8
            if alike and groups[other] is not groups[index]:
                merged = groups[index] + groups[other]
                groups.update(dict.fromkeys(merged, merged))
    return [group for index, group in groups.items() if group[0] == index]


def _joined(bands: list[Band]) -> Band:
    weights = [len(band.points) for band in bands]
    size, heading = np.average([(band.size, band.heading) for band in bands], axis=0, weights=weights)
    return Band(np.concatenate([band.points for band in bands]), float(size.real), complex(heading))
