"""Labelled pictures as lines for the recogniser and as pages for the detector."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge_hwr.images import load_picture
from edge_hwr.ink import Pyramid
from edge_hwr.labels import UNREADABLE, LabelledImage
from edge_hwr.reader import Reader
from edge_hwr.store.outlines import locate, section, track_of
from edge_hwr.tracing import trace_outline, trace_picture
from edge_hwr.track import Track
from edge_hwr_train.alphabet import plain
from edge_hwr_train.data.drawing import Drawing, cut_ink

SAME_LINE = 1.2  # in Track.size
SCAN_SHADE = 14  # the faint boxes round a scanned line's words would give away its spaces


@dataclass(frozen=True, eq=False)
class Sheet:
    gray: np.ndarray
    tracks: list[Track]
    complete: bool = True  # False: there may be more writing outside the block that the tracks form


def traced_lines(item: LabelledImage, reader: Reader | None = None) -> tuple[Pyramid, list[tuple[Track, str]]]:
    """The picture, and the track and text of each of its lines that has ink.

    With a `reader`, a page's lines run where it finds them, as they will when it reads such a page.
    """
    picture = load_picture(item.path)
    pyramid, found = Pyramid(picture.gray), []
    if item.lines is None:
        traced = [] if "\n" in item.text else [(trace_picture(pyramid), item.text)]
    else:
        scale = picture.gray.shape[1] / picture.size[0]
        traced = [
            (trace_outline(pyramid, np.array(line.outline) * scale, line.baseline), line.text) for line in item.lines
        ]
        if reader and reader.bundle.detector:
            found = [track_of(line.outline).scaled(scale) for line in reader.read(picture).lines]
    return pyramid, [(_as_found(track, found), plain(text)) for track, text in traced if track]


def is_legible(text: str) -> bool:
    return bool(text) and UNREADABLE not in text


def drawings_of(item: LabelledImage, reader: Reader | None = None) -> list[Drawing]:
    return drawings_along(item, *traced_lines(item, reader))


def drawings_along(item: LabelledImage, pyramid: Pyramid, lines: list[tuple[Track, str]]) -> list[Drawing]:
    alone = item.lines is None
    writer = f"{item.path.parent}/{item.writer or item.path.name}"
    drawings = [
        Drawing(cut_ink(pyramid, track), text, writer, alone=alone) for track, text in lines if is_legible(text)
    ]
    if alone:
        for drawing in drawings:
            cv2.threshold(drawing.ink, SCAN_SHADE, 0, cv2.THRESH_TOZERO, drawing.ink)
    return drawings


def _as_found(traced: Track, found: list[Track]) -> Track:
    """The stretch of a found line that `traced` runs along, if there is one. Tracing misjudges faded ink."""
    for track in found:
        along, away = locate(track, traced.centre)
        if away.mean() < SAME_LINE * track.size and along[-1] > along[0]:
            overhang = away * ((along < 1) | (along > track.length - 1))
            return section(track, along[0] - overhang[0], along[-1] + overhang[-1])
    return traced


def sheet_of(item: LabelledImage, complete: bool) -> Sheet:
    pyramid, lines = traced_lines(item)
    return Sheet(pyramid.gray, [track for track, _ in lines], complete and item.complete)
