"""Make a personal model, and hand it over only if it reads lines that it has not seen at least as well."""

import math
import shutil
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from edge_hwr.bundle import Bundle
from edge_hwr.decoding.decoder import Decoder
from edge_hwr.errors import InputError
from edge_hwr.files import write_atomically
from edge_hwr.labels import LabelledImage
from edge_hwr.reader import Reader
from edge_hwr.recogniser import Recogniser
from edge_hwr.scoring import score
from edge_hwr.strips import strip_of
from edge_hwr_train import export
from edge_hwr_train.alphabet import plain
from edge_hwr_train.data import real
from edge_hwr_train.data.augment import unaltered
from edge_hwr_train.data.batches import Line
from edge_hwr_train.data.drawing import Drawing
from edge_hwr_train.fine_tuning import fine_tune

FEWEST_LINES = 10
HELD_BACK = 0.12
FEWEST_HELD, MOST_HELD = 4, 60
MOST_LINES = 3000  # more than five minutes can use; the rest still give their words
CALIBRATION_LINES = 64
WORDS_FILE = "words.txt"


@dataclass(frozen=True)
class Outcome:
    learnt_lines: int
    held_lines: int
    before: float  # CER on the held-back lines
    after: float
    written: bool
    retrained: bool  # False: the network is the old one, and only the words are new


def adapt(
    items: Sequence[LabelledImage],
    base: Bundle,
    out: Path,
    language: str,
    seconds: float,
    report: Callable[[float, str], None],
) -> Outcome:
    learn, held = split(items)
    reader = Reader(base.folder, language=language)
    sample = learn[:: sum(len(_texts(item)) for item in learn) // MOST_LINES + 1]
    drawings = [drawing for item in sample for drawing in real.drawings_of(item, reader)]
    checks, pages = _cut_held(held, reader)
    if not drawings or not checks:
        raise InputError("The labelled lines hold no ink: check that the outlines belong to these pictures.")
    error = partial(_error, pages, language)
    before = error(base.folder)
    tuned = fine_tune(base, drawings, checks, seconds, report)
    report(1, "converting and checking")
    with TemporaryDirectory(dir=out.parent, prefix=".adapting-") as scratch:
        draft = Path(scratch) / "model"
        draft.mkdir(mode=0o700)
        bundle, after = replace(export.begin_bundle(draft, base), words=WORDS_FILE), math.inf
        _write_words(bundle, base, learn)
        if tuned:
            strips = [unaltered(drawing) for drawing in drawings[:: len(drawings) // CALIBRATION_LINES + 1]]
            export.with_recogniser(bundle, tuned, strips, [base.variant]).save()
            after = error(draft)
        retrained = after <= before
        if not retrained:
            _keep_network(bundle, base).save()
            after = error(draft)
        if after <= before:
            _write_words(bundle, base, items)
            draft.replace(out)
    return Outcome(len(drawings), sum(len(_texts(item)) for item in held), before, after, after <= before, retrained)


def _cut_held(held: Sequence[LabelledImage], reader: Reader) -> tuple[list[Drawing], list[list[Line]]]:
    """The lines as training takes them, and each picture's as reading cuts them."""
    drawings, pages = [], []
    for item in held:
        pyramid, lines = real.traced_lines(item, reader)
        drawings += real.drawings_along(item, pyramid, lines)
        pages.append([(strip_of(pyramid, track), text) for track, text in lines])
    return drawings, pages


def _error(pages: Sequence[list[Line]], language: str, model: Path) -> float:
    bundle, pairs = Bundle.load(model), []
    recogniser, decoder = Recogniser(bundle), Decoder(bundle, language)
    for lines in pages:
        read = decoder.decode([recogniser(strip) for strip, _ in lines])[1]
        pairs += [(text, " ".join(word.text for word in words)) for (_, text), words in zip(lines, read, strict=True)]
    return score(pairs)["cer"]


def _texts(item: LabelledImage) -> list[str]:
    if item.lines is None:
        return [] if "\n" in item.text else [item.text]
    return [line.text for line in item.lines]


def split(items: Sequence[LabelledImage]) -> tuple[list[LabelledImage], list[LabelledImage]]:
    """Lines are held back by their text, so that a repeated line is never on both sides."""
    texts = {text for item in items for text in _texts(item) if real.is_legible(plain(text))}
    if len(texts) < FEWEST_LINES:
        raise InputError(
            f"Adapting needs at least {FEWEST_LINES} different lines, each with its own picture or outline, "
            f"and found {len(texts)}: confirm more with `edge-hwr review`."
        )
    count = min(max(round(HELD_BACK * len(texts)), FEWEST_HELD), MOST_HELD)
    held = set(sorted(texts, key=lambda text: (zlib.crc32(text.encode()), text))[:count])
    return _only(items, texts - held), _only(items, held)


def _only(items: Sequence[LabelledImage], texts: set[str]) -> list[LabelledImage]:
    return [
        item
        if item.lines is None
        else replace(item, lines=tuple(line for line in item.lines if line.text in texts), complete=False)
        for item in items
        if not texts.isdisjoint(_texts(item))
    ]


def _write_words(bundle: Bundle, base: Bundle, items: Sequence[LabelledImage]) -> None:
    earlier = base.file(base.words).read_bytes() if base.words else b""
    lines = "".join(f"{plain(text)}\n" for item in items for text in _texts(item))
    write_atomically(bundle.folder / WORDS_FILE, earlier + lines.encode(), private=True)


def _keep_network(bundle: Bundle, base: Bundle) -> Bundle:
    recogniser = base.recognisers[base.variant]
    for name in filter(None, (recogniser, base.weights)):
        shutil.copyfile(base.file(name), bundle.folder / name)
    return replace(base, folder=bundle.folder, recognisers={base.variant: recogniser}, words=bundle.words)
