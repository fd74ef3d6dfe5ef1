"""Pictures from files, arrays and PIL images."""

import logging
import math
import os
import stat
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from edge_hwr.errors import InputError
from edge_hwr.files import PICTURE_START
from edge_hwr.pixels import Raw, eight_bits, reduction, turned, upright

MAX_PIXELS = 250_000_000
MIN_LONG_SIDE = 1900  # a picture is halved for as long as it keeps this, as every 12 MP photo does once
BULKY_PIXELS = 3_000_000
OPENCV_WEBP_BYTES = 64 << 20  # it refuses larger files

_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "WEBP", "TIFF")
_HEAD_BYTES = 1024  # a PDF may start anywhere within these

# Pillow's own limit lies below a 200 MP phone photo.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
# Pillow's remarks on sizes and damaged metadata name no file. Damage that matters becomes an InputError.
warnings.filterwarnings("ignore", module=r"PIL\.(Image|\w+Plugin)$", category=UserWarning)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
logging.getLogger("PIL").addHandler(logging.NullHandler())


@dataclass(frozen=True, eq=False)
class Picture:
    gray: np.ndarray  # uint8 luma, perhaps evenly smaller than `size`
    size: tuple[int, int]  # width and height of the full upright picture
    bulky: bool = False  # decoding it took much memory, and so may decoding the next


Source = str | os.PathLike[str] | np.ndarray | Image.Image | Picture


def load_picture(source: Source) -> Picture:
    if isinstance(source, Picture):
        return source
    if isinstance(source, np.ndarray):
        return _picture(_from_array(source))
    if isinstance(source, Image.Image):
        with _explained("The image"):
            return _picture(source)
    with _one_page(source) as file:
        return file.picture(0)


def open_image(path: str | os.PathLike[str]) -> Image.Image:
    """The picture upright and at full size, in mode L or RGB."""
    with _one_page(path) as file:
        return file.image(0)


def picture_size(path: str | os.PathLike[str]) -> tuple[int, int]:
    """The upright width and height, for most formats without decoding."""
    with _one_page(path) as file:
        return file.size(0)


class PictureFile:
    """An open file of one page or, as PDF or TIFF, of several. Its content tells its format, not its name."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        with _explained(self.path), ExitStack() as stack:
            if stat.S_ISFIFO(self.path.stat().st_mode):  # opening it could wait for ever
                raise InputError(f"{self.path} is a pipe: save the picture as a file first.")
            self._file = stack.enter_context(self.path.open("rb"))
            head = self._file.read(_HEAD_BYTES)
            if not head:
                raise InputError(f"{self.path} is empty: copy it again.")
            self._pdf: Any = None
            self._formats: tuple[str, ...] = _FORMATS
            self._frames = [0]
            self._is_plain_jpeg = False
            if b"%PDF-" in head and (head.startswith(b"%PDF-") or not _is_known(head)):
                from edge_hwr.pdf_pages import PdfPages

                self._pdf = PdfPages(self.path)
                stack.callback(self._pdf.close)
            else:
                if head[4:8] == b"ftyp":
                    import pillow_heif

                    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False)
                    self._formats = ("HEIF",)
                try:
                    self._opened = Image.open(self._file, formats=self._formats)
                except UnidentifiedImageError as error:
                    raise ValueError("a known format that does not open") if _is_known(head) else error from None
                self._is_plain_jpeg = head.startswith(b"\xff\xd8") and not self._opened.info.get("progressive")
                if self._opened.format == "TIFF":
                    self._frames = _tiff_pages(self._opened)
            self._resources = stack.pop_all()

    def __enter__(self) -> "PictureFile":
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def __len__(self) -> int:
        return len(self._frames if self._pdf is None else self._pdf)

    @property
    def is_pdf(self) -> bool:
        return self._pdf is not None

    def name(self, index: int) -> str:
        return f"{self.path}, page {index + 1}" if len(self) > 1 else str(self.path)

    def size(self, index: int) -> tuple[int, int]:
        with _explained(self.name(index)):
            if self._pdf is not None:
                return self._pdf.size(index)
            image = self._frame(index)
            if image.format == "TIFF":  # Pillow turns these itself, while it decodes
                return self.image(index).size
            return turned(image.size, image)

    def picture(self, index: int) -> Picture:
        gray, size = self._decode(index, "L", MIN_LONG_SIDE)
        return Picture(gray, size, math.prod(size) > BULKY_PIXELS and not self._is_plain_jpeg)

    def image(self, index: int, long_side: int | None = None) -> Image.Image:
        """The page in mode L or RGB: at full size, or halved for as long as it keeps `long_side`."""
        return Image.fromarray(self._decode(index, None, long_side)[0])

    def _decode(self, index: int, mode: str | None, long_side: int | None) -> tuple[np.ndarray, tuple[int, int]]:
        with _explained(self.name(index)):
            if self._pdf is not None:
                size = self._pdf.size(index)
                _check_size(size)
                return np.array(self._pdf.render(index, 1 / reduction(size, long_side), gray=mode == "L")), size
            image = self._frame(index)
            size = image.size
            _check_size(size)
            if image.format in ("JPEG", "MPO"):
                # libjpeg skips the colour planes and scales within the DCT, which more than halves the work.
                factor = reduction(size, long_side)
                image.draft(mode, (size[0] // factor, size[1] // factor))
                return upright(image, mode, long_side), turned(size, image)
            pixels = self._raw(image, mode) or image
            if pixels is image:
                image.load()
            return upright(image, mode, long_side, pixels), turned(pixels.size, image)

    def _raw(self, image: Image.Image, mode: str | None) -> Raw | None:
        """The decoder's own buffer, for the formats of which Pillow would hold two to four copies at once."""
        self._file.seek(0)
        if image.format == "HEIF":
            import pillow_heif

            heif = pillow_heif.open_heif(self._file)
            data = heif.data  # decoding settles the size
            return Raw(memoryview(data), heif.size, heif.mode, heif.mode, heif.stride)
        if image.format == "WEBP" and image.mode == "RGB" and self.path.stat().st_size < OPENCV_WEBP_BYTES:
            import cv2

            flags, kind, layout = (cv2.IMREAD_GRAYSCALE, "L", "L") if mode == "L" else (cv2.IMREAD_COLOR, "RGB", "BGR")
            data = np.frombuffer(self._file.read(), np.uint8)
            if (decoded := cv2.imdecode(data, flags | cv2.IMREAD_IGNORE_ORIENTATION)) is None:
                raise ValueError("undecodable")
            return Raw(decoded.ravel().data, image.size, kind, layout, decoded.strides[0])
        return None

    def _frame(self, index: int) -> Image.Image:
        if len(self) == 1:  # opened afresh, since a JPEG decodes at one scale only
            return Image.open(self._file, formats=self._formats)
        self._opened.seek(self._frames[index])
        return self._opened


class LastFile:
    """Keeps the file that was last asked for open, since finding a page of a long PDF or TIFF anew is slow."""

    def __init__(self) -> None:
        self._file: PictureFile | None = None

    def open(self, path: Path) -> PictureFile:
        if self._file is None or self._file.path != path:
            self.close()
            self._file = PictureFile(path)
        return self._file

    def close(self) -> None:
        if self._file is not None:
            self._file.__exit__()
            self._file = None


@contextmanager
def _one_page(path: str | os.PathLike[str]) -> Iterator[PictureFile]:
    with PictureFile(path) as file:
        if len(file) != 1:
            raise InputError(f"{path} has {len(file)} pages where one is expected: give it to `edge-hwr read`.")
        yield file


def _is_known(head: bytes) -> bool:
    return bool(PICTURE_START.match(head)) or head.startswith((b"II*\0", b"MM\0*"))


def _tiff_pages(image: Any) -> list[int]:
    """The frames of a TIFF that are pages, not thumbnails of a page."""
    pages = [0]
    for frame in range(1, image.n_frames):
        image.seek(frame)
        if not image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & 1:
            pages.append(frame)
    return pages


@contextmanager
def _explained(name: object) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError(f"{name} is not a readable picture: use JPEG, PNG, WebP, HEIC, TIFF or PDF.") from error
    except (Image.DecompressionBombError, MemoryError) as error:
        limit = "the free memory" if isinstance(error, MemoryError) else f"the limit of {MAX_PIXELS // 10**6} MP"
        raise InputError(f"{name} is too large for {limit}: scale it down.") from error
    except Exception as error:  # decoders report damage with every kind of exception
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"Cannot open {name} ({error.strerror}): check the path.") from error
        raise InputError(f"{name} is damaged or cut short: copy or save it again.") from error


def _check_size(size: tuple[int, int]) -> None:
    if math.prod(size) > MAX_PIXELS:
        raise Image.DecompressionBombError


def _picture(image: Image.Image) -> Picture:
    _check_size(image.size)
    image.load()
    return Picture(upright(image, "L", MIN_LONG_SIDE), turned(image.size, image))


def _from_array(array: np.ndarray) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if not array.size or array.dtype.kind not in "buif" or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise InputError(f"An array of shape {array.shape} and type {array.dtype} is no picture: give gray or RGB.")
    with _explained("The array"):
        _check_size((array.shape[1], array.shape[0]))
    array = eight_bits(array)
    if array.shape[2:] == (3,):
        import cv2  # Pillow would first copy the frame

        array = cv2.cvtColor(np.ascontiguousarray(array), cv2.COLOR_RGB2GRAY)
    return Image.fromarray(array)
