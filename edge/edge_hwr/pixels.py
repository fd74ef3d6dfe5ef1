"""Decoded pixels made plain: upright, 8 bits deep, on white where they were transparent, and no larger than needed."""

import struct
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image

MIN_SHORT_SIDE = 750
BAND_ROWS = 128  # converted at a time, so that no second full-size copy is made

# Whether rows are stored as columns, and the direction of the stored rows and columns.
_EXIF_TURNS = {
    1: (False, 1, 1),
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, -1, 1),
    7: (True, -1, -1),
    8: (True, 1, -1),
}


@dataclass(frozen=True)
class Raw:
    """Rows of pixels in a decoder's buffer."""

    data: memoryview
    size: tuple[int, int]
    mode: str
    layout: str
    stride: int

    def crop(self, box: tuple[int, int, int, int]) -> Image.Image:
        _, top, width, bottom = box
        rows = self.data[top * self.stride : bottom * self.stride]
        return Image.frombytes(self.mode, (width, bottom - top), rows, "raw", self.layout, self.stride)


def reduction(size: tuple[int, int], long_side: int | None) -> int:
    factor = 1
    while long_side and max(size) >= 2 * factor * long_side and min(size) >= 2 * factor * MIN_SHORT_SIDE:
        factor *= 2
    return factor


def turned(size: tuple[int, int], image: Image.Image) -> tuple[int, int]:
    """The size after the image's EXIF turn."""
    return (size[1], size[0]) if _orientation(image) in (5, 6, 7, 8) else size


def upright(
    image: Image.Image, mode: str | None, long_side: int | None, pixels: Image.Image | Raw | None = None
) -> np.ndarray:
    """A new array in `mode`, or L or RGB as fits. `pixels` stands in for an undecoded image's."""
    mode = mode or ("L" if Image.getmodebase(image.mode) == "L" else "RGB")
    pixels = pixels or image
    width, height = pixels.size
    factor = reduction(pixels.size, long_side)
    step = BAND_ROWS * factor
    boxes = [(0, top, width, min(top + step, height)) for top in range(0, height, step)]
    deep = pixels.mode[0] in "IF"
    peak = max(_peak(np.asarray(pixels.crop(box))) for box in boxes) if deep else None
    shape = -(-height // factor), -(-width // factor)
    swap, down, across = _EXIF_TURNS.get(_orientation(image), _EXIF_TURNS[1])
    result = np.empty((shape[::-1] if swap else shape) + (3,) * (mode == "RGB"), np.uint8)
    as_stored = (result.swapaxes(0, 1) if swap else result)[::down, ::across]
    for row, box in zip(range(0, shape[0], BAND_ROWS), boxes, strict=True):
        band = pixels.crop(box)
        band = _plain(Image.fromarray(eight_bits(np.asarray(band), peak)) if deep else band, mode)
        as_stored[row : row + BAND_ROWS] = np.asarray(band.reduce(factor) if factor > 1 else band)
    return result


def eight_bits(array: np.ndarray, peak: float | None = None) -> np.ndarray:
    """`peak` is the highest value of the whole picture, if `array` is only a part of it."""
    if array.dtype == np.uint8:
        return array
    peak = _peak(array) if peak is None else peak
    if array.dtype.kind in "bf":
        array = np.rint(np.nan_to_num(array.astype(np.float32)) * (255 if peak <= 1 else 1)).astype(np.int32)
    # By the bits in use, since scanners store 10, 12 or 14 bits in 16.
    return (array >> max(0, int(peak).bit_length() - 8)).clip(0, 255).astype(np.uint8)


def _peak(array: np.ndarray) -> float:
    return float(np.nan_to_num(array).max())


def _orientation(image: Image.Image) -> int:
    try:
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, struct.error):  # damaged metadata beside sound pixels
        return 1


def _plain(image: Image.Image, mode: str) -> Image.Image:
    if image.mode == "LAB":
        image = image.getchannel("L")
    elif image.has_transparency_data:
        image = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
        paper = Image.new(mode, image.size, "white")
        paper.paste(image.convert(mode), mask=image.getchannel("A"))
        return paper
    return image if image.mode == mode else image.convert(mode)
