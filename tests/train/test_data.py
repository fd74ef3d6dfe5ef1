"""The examples must say what their pictures show. The shipped networks are the judges."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from rapidfuzz.distance import Levenshtein

from edge_hwr import Reader
from edge_hwr.bundle import Bundle
from edge_hwr.decoding.ctc import greedy
from edge_hwr.labels import LabelledImage, LabelledLine
from edge_hwr.network import Network
from edge_hwr.recogniser import Recogniser
from edge_hwr.store.outlines import track_of
from edge_hwr_train.alphabet import ALPHABET
from edge_hwr_train.data import real, views
from edge_hwr_train.data.babble import Babble
from edge_hwr_train.data.batches import LineBatches
from edge_hwr_train.data.dice import Dice
from edge_hwr_train.data.phrases import Phrases
from edge_hwr_train.data.sources import Loader
from edge_hwr_train.data.supply import supply
from edge_hwr_train.recipe import DataSet, Recipe, Text

TEXT = {"en": Text("text.txt")}
LINES, PAGES = DataSet(path="lines.tsv"), DataSet(path="pages")


@pytest.fixture(scope="module")
def recogniser():
    return Recogniser(Bundle.load())


@pytest.fixture(scope="module")
def loader(data, recogniser):
    return Loader(data, ALPHABET, 2, recogniser)


@pytest.mark.parametrize(
    "sets",
    [(LINES,), (PAGES,), (DataSet("fonts", "fonts"),), (DataSet(path="lines.tsv", weight=1e-6), DataSet("letters"))],
)
def test_augmented_strips_still_show_their_labels(loader, recogniser, sets):
    strips, labels = supply(Recipe(sets, text=TEXT, batch=12), loader).batch(0)
    truths = ["".join(ALPHABET[index - 1] for index in label if index) for label in labels]
    readings = [greedy(recogniser(strip[..., 0]), ALPHABET) for strip in strips]
    assert sum(map(len, truths)) > 400
    assert Levenshtein.normalized_distance(" ".join(truths), " ".join(readings)) < 0.12


def test_a_batch_depends_on_its_seed_and_step_alone(loader):
    lines = loader.lines(Recipe((LINES,), text=TEXT), (LINES, DataSet("characters", "characters.npz")))
    one, other = (LineBatches(lines, ALPHABET, 2, seed) for seed in (1, 2))
    first = one(7)[0]
    assert not np.array_equal(first, one(8)[0])
    assert not np.array_equal(first, other(7)[0])
    assert np.array_equal(first, one(7)[0])


@pytest.mark.parametrize("one", [LINES, PAGES])
def test_detector_targets_lie_on_the_writing(loader, one):
    bundle = Bundle.load()
    detector = Network(bundle.file(bundle.detector))
    pages, targets = supply(Recipe((one,), "detector", batch=16), loader).batch(0)
    known = targets[..., views.KNOWN] > 0
    found, true = np.stack([detector(page) for page in pages])[known][:, :4] > 0, targets[known][:, :4] > 127
    assert (found & true).sum() > 0.55 * (found | true).sum()


@given(st.integers())
def test_notes_are_single_spaced_and_in_the_alphabet(seed):
    note = Phrases(["Der Bär aß “Honig”.", "Nothing more to say"], "de").note(Dice(seed))
    assert note == " ".join(note.split()) != ""
    assert set(note) <= set(ALPHABET)


def test_babble_is_in_the_owners_language_and_letters():
    own = "Gestern sind wir mit den Kindern zum Fluss gelaufen, aber das Wetter war schlecht. "
    babble = Babble.like(own, Bundle.load())
    text = " ".join(babble.phrase(Dice(seed)) for seed in range(100))
    assert set(text) <= set(own)
    assert {"der", "die", "ich"} <= set(text.split())


def test_a_loosely_outlined_line_is_cut_where_reading_finds_it(draw_page, tmp_path):
    rows = ["We left the house early", "and walked to the river", "where the boats lay"]
    Image.fromarray(draw_page(rows)).save(tmp_path / "page.png")
    reader = Reader()
    found = [track_of(line.outline) for line in reader.read(tmp_path / "page.png").lines]
    loose = [replace(track, size=1.2 * track.size).outline(0, track.length, 4) for track in found]
    item = LabelledImage(tmp_path / "page.png", "\n".join(rows), lines=tuple(map(LabelledLine, rows, loose)))
    tracks = [track for track, _ in real.traced_lines(item, reader)[1]]
    assert [track.size for track in tracks] == [track.size for track in found]
    assert [track.length for track in tracks] == pytest.approx([track.length for track in found], rel=0.1)
