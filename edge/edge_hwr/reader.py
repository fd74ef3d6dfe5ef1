"""The one reader that every command uses: picture in, page out."""

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import tee
from pathlib import Path

import cv2
import numpy as np

from edge_hwr.assembly import Found, assemble
from edge_hwr.bundle import Bundle
from edge_hwr.decoding.decoder import Decoder
from edge_hwr.detection import Detector
from edge_hwr.images import Picture, Source, load_picture
from edge_hwr.ink import Pyramid
from edge_hwr.layout import Placement, arrange, part_bridges
from edge_hwr.page import Line, Page, Points
from edge_hwr.recogniser import Recogniser
from edge_hwr.sifting import Candidate, candidate, rough_texts
from edge_hwr.strips import cut, strip_from, strip_of
from edge_hwr.tracing import trace_outline, trace_picture
from edge_hwr.track import Track

SURE_HEADING = 0.85
TRIAL_LINES = 3
_ROTATIONS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


@dataclass(frozen=True)
class _Seen:
    lines: list[Found]  # in reading order
    rotation: int = 0


class Reader:
    """Reads handwriting. Make one and keep it; it may be shared between threads."""

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        language: str = "auto",
        use_lm: bool = True,
        words: Iterable[str] = (),
        threads: int | None = None,
        variant: str | None = None,
    ) -> None:
        self.bundle = Bundle.load(model)
        self.timings: dict[str, float] = defaultdict(float)  # seconds spent so far in each stage
        self._threads = threads or min(os.cpu_count() or 1, 4)
        self._map = ThreadPoolExecutor(self._threads).map if self._threads > 1 else map
        self._recogniser = Recogniser(self.bundle, variant)
        self._decoder = Decoder(self.bundle, language, use_lm, words, cores=self._threads)

    def read(self, source: Source) -> Page:
        """Read a page, given as a path, an array (gray or RGB) or a PIL image."""
        picture = self._load(source)
        return self._page(picture, self._see_page(picture))

    def read_line(self, source: Source) -> Page:
        """Read a picture that holds a single line."""
        picture = self._load(source)
        return self._page(picture, self._see_line(picture))

    def read_outline(self, source: Source, outline: Points, baseline: Points = ()) -> Line | None:
        """Read the line inside `outline`, if there is one."""
        picture = self._load(source)
        lines = self._page(picture, self._see_line(picture, outline, baseline)).lines
        return lines[0] if lines else None

    def scores(self, source: Source, line: bool = False) -> list[np.ndarray]:
        """What the decoder would get: each line's log-probabilities, (frames, classes), in reading order."""
        picture = self._load(source)
        return [found.scores for found in (self._see_line(picture) if line else self._see_page(picture)).lines]

    @cached_property
    def _detector(self) -> Detector:
        return Detector(self.bundle, self._threads)

    def _load(self, source: Source) -> Picture:
        with self._timed("load"):
            return load_picture(source)

    def _see_line(self, picture: Picture, outline: Points = (), baseline: Points = ()) -> _Seen:
        with self._timed("recognise"):
            pyramid, scale = Pyramid(picture.gray), picture.gray.shape[1] / picture.size[0]
            track = trace_outline(pyramid, np.array(outline) * scale, baseline) if outline else trace_picture(pyramid)
            if track is None:
                return _Seen([])
            return _Seen([Found(track.scaled(1 / scale), self._recogniser(strip_of(pyramid, track)), Placement(0))])

    def _see_page(self, picture: Picture) -> _Seen:
        with self._timed("detect"):
            pyramid, tracks, turns = self._upright(picture.gray)
            tracks = part_bridges(tracks, pyramid.gray)
            if picture.bulky:
                self._detector.release()
        with self._timed("recognise"):
            candidates = self._recognise(pyramid, tracks)
            texts = rough_texts(candidates, self._recogniser)
        with self._timed("arrange"):
            back = _turn_back(pyramid.gray.shape, turns)
            scale = picture.size[0] / picture.gray.shape[1]
            lines = [
                Found(tracks[place.index].transformed(back).scaled(scale), candidates[place.index].scores, place)
                for place in arrange(tracks, texts, pyramid.gray)
            ]
        return _Seen(lines, 90 * turns if lines else 0)

    def _upright(self, gray: np.ndarray) -> tuple[Pyramid, list[Track], int]:
        """The picture turned so that its writing stands upright, its lines, and the quarter turns anticlockwise."""
        glance = self._detector.glance(Pyramid(gray))
        heading = glance.bands.heading
        if abs(heading) < SURE_HEADING:
            heading = self._heading_by_reading(glance.pyramid, glance.longest_tracks(TRIAL_LINES))
        if turns := round(np.angle(heading) / (np.pi / 2)) % 4:
            glance = self._detector.glance(Pyramid(cv2.rotate(gray, _ROTATIONS[turns])))
        return glance.pyramid, self._detector.tracks(glance, heading * (-1j) ** turns), turns

    def _heading_by_reading(self, pyramid: Pyramid, longest: list[Track]) -> complex:
        trials = longest + [Track(track.centre[::-1], track.size) for track in longest]
        chords = np.array([track.centre[-1] - track.centre[0] for track in trials]) @ (1, 1j)
        votes = np.array([line.legible for line in self._recognise(pyramid, trials)], float)
        votes[: len(longest)] += 0.5  # a tie goes to the detector
        return complex(votes @ (chords / np.abs(chords))) or 1

    def _recognise(self, pyramid: Pyramid, tracks: Sequence[Track]) -> list[Candidate]:
        # The threads run only the network, while the next lines are cut. Given more, they wait for the interpreter.
        to_run, to_judge = tee((gray := cut(pyramid, track), strip_from(gray)) for track in tracks)
        scores = self._map(self._recogniser, (strip for _, strip in to_run))
        return [candidate(*line, found, self.bundle.alphabet) for line, found in zip(to_judge, scores, strict=True)]

    def _page(self, picture: Picture, seen: _Seen) -> Page:
        with self._timed("decode"):
            language, words = self._decoder.decode([found.scores for found in seen.lines])
        with self._timed("outline"):
            return Page(assemble(seen.lines, words, picture.size), picture.size, language, seen.rotation)

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.timings[stage] += time.perf_counter() - start


def _turn_back(shape: tuple[int, ...], turns: int) -> np.ndarray:
    """The affine map from a picture of `shape` that was turned anticlockwise to the picture as it was."""
    bottom, right = shape[0] - 1, shape[1] - 1
    maps = ([1, 0, 0, 0, 1, 0], [0, -1, bottom, 1, 0, 0], [-1, 0, right, 0, -1, bottom], [0, 1, 0, -1, 0, right])
    return np.array(maps[turns], float).reshape(2, 3)
