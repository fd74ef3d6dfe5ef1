"""Find the lines on a picture.

For each 4x4 pixels of its input the network gives seven values: for each 2x2 of them the logit of lying on the band
that runs through the middle of a line, then that line's log size, and the cosine and sine of its reading direction.
"""

import threading
from dataclasses import dataclass
from itertools import pairwise, product

import cv2
import numpy as np

from edge_hwr.bands import Bands, find_bands
from edge_hwr.bundle import Bundle
from edge_hwr.errors import ModelError
from edge_hwr.ink import Pyramid, flatten
from edge_hwr.network import Network
from edge_hwr.track import Track

BLOCK = 32  # the network's sides are multiples of this
FIRST_PIXELS = 400_000
MOST_PIXELS = 4_000_000
# The network needs 48 bytes for each pixel, so it sees one piece of one picture at a time.
WHOLE_PIXELS = 500_000
TILE = 576
OVERLAP = 64
GOOD_SIZES = (2.3, 11.0)  # writing outside this range is looked at again, scaled to BEST_SIZE
BEST_SIZE = 3.6
MOST_SKEW = np.radians(7)  # a page beyond it is looked at again, straightened
_FAINT_LIFTED = np.sqrt(np.arange(256) * 255).astype(np.uint8)


@dataclass(frozen=True)
class Glance:
    """A first look at a picture, which is enough to tell how it lies and how large its writing is."""

    pyramid: Pyramid
    zoom: float
    bands: Bands

    def longest_tracks(self, count: int) -> list[Track]:
        bands = Bands(sorted(self.bands, key=lambda band: -band.length)[:count])
        return _on_picture(bands.tracks(self.bands.heading), self.pyramid, self.zoom, 1)


def detector_input(gray: np.ndarray) -> np.ndarray:
    return cv2.merge([cv2.LUT(flatten(gray, 15), _FAINT_LIFTED), gray])


class Detector:
    def __init__(self, bundle: Bundle, threads: int) -> None:
        if bundle.detector is None:
            raise ModelError(f"The model in {bundle.folder} reads single lines only: use --line, or export a detector.")
        self._network = Network(bundle.file(bundle.detector), threads)
        self._one_at_a_time = threading.Lock()

    def glance(self, pyramid: Pyramid) -> Glance:
        zoom = min(np.sqrt(FIRST_PIXELS / pyramid.gray.size), 1.0)
        return Glance(pyramid, zoom, self._look(pyramid, zoom))

    def tracks(self, glance: Glance, heading: complex) -> list[Track]:
        """The lines, given which way the page reads."""
        pyramid, zoom, bands = glance.pyramid, glance.zoom, glance.bands
        skew = np.angle(bands.direction(bands.heading) ** 4) / 4 if bands else 0
        turn = complex(np.exp(1j * skew)) if abs(skew) > MOST_SKEW else 1
        if misfit := bands and not GOOD_SIZES[0] <= bands.size <= GOOD_SIZES[1]:
            zoom = min(zoom * BEST_SIZE / bands.size, np.sqrt(MOST_PIXELS / pyramid.gray.size), 2.0)
        if misfit or turn != 1:
            bands = self._look(pyramid, zoom, turn)
        return _on_picture(bands.tracks(heading / turn), pyramid, zoom, turn)

    def release(self) -> None:
        self._network.release()

    def _look(self, pyramid: Pyramid, zoom: float, turn: complex = 1) -> Bands:
        to_picture, size = _view(pyramid, zoom, turn)
        level, scale = pyramid.level_for(1 / zoom)
        to_level = to_picture * scale + (0, 0, (scale - 1) / 2)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        gray = cv2.warpAffine(level, to_level, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return find_bands(self._maps(detector_input(gray)))

    def _maps(self, image: np.ndarray) -> np.ndarray:
        height, width = image.shape[:2]
        maps = np.empty((height // 4, width // 4, 7), np.float32)
        tile = TILE if height * width > WHOLE_PIXELS else max(height, width)
        for (top, bottom), (left, right) in product(_pieces(height, tile), _pieces(width, tile)):
            y, x = max(top - OVERLAP, 0), max(left - OVERLAP, 0)
            with self._one_at_a_time:
                piece = self._network(image[y : bottom + OVERLAP, x : right + OVERLAP])
            inner = piece[(top - y) // 4 : (bottom - y) // 4, (left - x) // 4 : (right - x) // 4]
            maps[top // 4 : bottom // 4, left // 4 : right // 4] = inner
        return maps


def _on_picture(tracks: list[Track], pyramid: Pyramid, zoom: float, turn: complex) -> list[Track]:
    back = _view(pyramid, zoom, turn)[0]
    return [track.transformed(back) for track in tracks]


def _view(pyramid: Pyramid, zoom: float, turn: complex) -> tuple[np.ndarray, tuple[int, int]]:
    """The affine map to the picture from a turned and zoomed view that holds all of it, and that view's size."""
    (height, width), step = pyramid.gray.shape, turn / zoom
    corners = np.array([0, width, 1j * height, width + 1j * height]) / step
    origin = (corners.real.min() + 1j * corners.imag.min() + 0.5 + 0.5j) * step - (0.5 + 0.5j)
    columns, rows = (int(np.ceil(np.ptp(side) / BLOCK)) * BLOCK for side in (corners.real, corners.imag))
    return np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]]), (columns, rows)


def _pieces(side: int, longest: int) -> list[tuple[int, int]]:
    count, blocks = -(-side // longest), side // BLOCK
    return list(pairwise(blocks * piece // count * BLOCK for piece in range(count + 1)))
