"""The shipped language models, on made-up network output."""

import math
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby, pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_hwr.bundle import Bundle
from edge_hwr.decoding.ctc import greedy
from edge_hwr.decoding.decoder import Decoder
from edge_hwr.decoding.search import Effort
from edge_hwr.errors import ModelError, UsageError

quick = settings(max_examples=60, derandomize=True, deadline=None)


@pytest.fixture(scope="module")
def bundle():
    return Bundle.load()


@pytest.fixture(scope="module")
def decoder(bundle):
    return Decoder(bundle)


def written(text, alphabet):
    """Three frames a character. `{ab}` is a smudge that looks a little more like `a` than `b`; `_` in it is nothing."""
    frames = []
    for smudge, clear in re.findall(r"\{(..)\}|(.)", text, re.DOTALL):
        frames += [{"": 1}, {clear: 1} if clear else {smudge[0].strip("_"): 0.6, smudge[1].strip("_"): 0.4}, {"": 1}]
    probabilities = np.full((len(frames), len(alphabet) + 1), 1e-6, np.float32)
    for row, frame in zip(probabilities, frames, strict=True):
        for character, probability in frame.items():
            row[alphabet.index(character) + 1 if character else 0] = probability
    return np.log(probabilities)


@pytest.fixture(scope="module")
def decode(bundle, decoder):
    return lambda *lines, using=decoder: using.decode([written(line, bundle.alphabet) for line in lines])


@pytest.fixture(scope="module")
def read(decode):
    return lambda *lines, **options: [" ".join(word.text for word in line) for line in decode(*lines, **options)[1]]


@pytest.mark.parametrize(
    ("smudged", "meant"),
    [
        ("we w{ce}nt to the m{oa}rket yesterday", "we went to the market yesterday"),
        ("a letter f{or}{ro}m my mother", "a letter from my mother"),
        ("SHOPPING L{1I}ST FOR THE WEE{kK}END", "SHOPPING LIST FOR THE WEEKEND"),
        ("the {Cc}at {Ss}at on the mat in {lL}ondon", "the cat sat on the mat in London"),
        ("we met in 19{S5}{O0} at h{0o}me", "we met in 1950 at home"),
        ("- buy m{li}lk + e{qg}gs", "- buy milk + eggs"),
        ("it was{_ }a won{ _}derful day", "it was a wonderful day"),
        ("Heute war das {wW}etter sehr sch{oö}n.", "Heute war das Wetter sehr schön."),
        ("wir wohnen in der Hauptstra{Bß}e", "wir wohnen in der Hauptstraße"),
        ("nous sommes all{eé}s {aà} l'{eé}cole ce matin", "nous sommes allés à l'école ce matin"),
    ],
)
def test_smudges_are_read_as_meant(read, smudged, meant):
    assert read(smudged) == [meant]


@pytest.mark.parametrize("text", ["Ask Mr Thw about teh qzx-7", "pin 0O1l5S", "I recieve iPhOne ~|~", "daß Thür"])
def test_clear_writing_is_left_alone(read, text):
    assert read(text) == [text]


@quick
@given(st.data())
def test_any_clear_text_is_left_alone(bundle, read, data):
    lines = data.draw(st.lists(st.text(bundle.alphabet.replace("{", ""), max_size=30), max_size=3))
    assert read(*lines) == [" ".join(line.split()) for line in lines]


def test_the_model_has_no_opinion_on_digits(read):
    assert read("born in 1{79}84, call 0{08}00") == ["born in 1784, call 0000"]


@pytest.mark.parametrize("text", ["total = 111{._}4", "it weighs 86{._}65 kg", "es kostet 12{,_}50 Euro"])
def test_a_faint_decimal_mark_is_kept(read, text):
    assert read(text) == [re.sub(r"\{(.).\}", r"\1", text)]


def test_context_carries_over_the_line_end(read):
    assert read("she poured a cup of", "{st}ea")[1] == "tea"
    assert read("the river runs down to the", "{ts}ea")[1] == "sea"


def test_a_word_broken_at_the_line_end_is_finished_on_the_next(read):
    assert read("it was a long conversa-", "t{ei}on with him") == ["it was a long conversa-", "tion with him"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Call the dentist on Monday", "en"),
        ("Am Montag den Zahnarzt anrufen", "de"),
        ("EINKAUFEN UND KOCHEN", "de"),
        ("Appeler le dentiste lundi", "fr"),
        ("12.5", "en"),
    ],
)
def test_the_language_is_found(decode, text, code):
    assert decode(text)[0] == code


def test_a_named_language_is_kept(bundle, decode):
    assert decode("Call the dentist", using=Decoder(bundle, "de"))[0] == "de"


def test_blank_pages_and_lines(decode):
    assert decode() == (None, [])
    assert decode("", "  ") == (None, [[], []])


def test_without_the_model_the_letters_decide(bundle, read):
    assert read("the m{oa}rket", using=Decoder(bundle, use_lm=False)) == ["the morket"]


@pytest.mark.parametrize("use_lm", [True, False])
def test_listed_terms_are_favoured(bundle, read, use_lm):
    smudged = "we saw (Br{ay}nd{eu}l{ _}ph's) dog"
    assert read(smudged) != ["we saw (Bryndulph's) dog"]
    listing = Decoder(bundle, use_lm=use_lm, words=["Anna Bryndulph"])
    assert read(smudged, "Brandelph", using=listing) == ["we saw (Bryndulph's) dog", "Brandelph"]


@pytest.fixture
def copied(bundle, tmp_path):
    for kind in ("characters", "words"):
        shutil.copy(bundle.file(bundle.languages["en"][kind]), tmp_path)
    return replace(bundle, folder=tmp_path, languages={"en": bundle.languages["en"]})


@pytest.mark.parametrize(("often", "once"), [("Zorvik", "Zarvik"), ("Zarvik", "Zorvik")])
def test_the_owners_commoner_word_wins(copied, read, often, once):
    (copied.folder / "own.txt").write_text(f"tea with {often}.\n" * 9 + f"and {once}\n")
    assert read("we met Z{ao}rvik", using=Decoder(replace(copied, words="own.txt"))) == [f"we met {often}"]


def test_the_owners_commonest_words_do_not_override_context(copied, read):
    (copied.folder / "own.txt").write_text("he\n" * 50)
    assert read("it will {hb}e late", using=Decoder(replace(copied, words="own.txt"))) == ["it will be late"]


def test_a_doubtful_word_is_rated_lower_and_has_alternatives(decode):
    words = decode("we had to wait {17}2 days for it")[1][0]
    doubtful = words.pop(4)
    assert {doubtful.text, *doubtful.alternatives} == {"12", "72"}
    assert doubtful.confidence < 0.9 < min(word.confidence for word in words)
    assert not any(word.alternatives for word in words)


def test_words_span_their_frames(decode):
    assert [(word.start, word.end) for word in decode(" ab  cde ")[1][0]] == [(4, 8), (16, 23)]


def noise(seed, frames, classes, sharpness):
    logits = np.random.default_rng(seed).normal(size=(frames, classes)) * sharpness
    logits[:, :2] += 2 * sharpness  # blanks and spaces
    return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


@quick
@given(st.integers(0, 10**6), st.integers(0, 80), st.sampled_from([0, 1, 4, 30]))
def test_any_output_gives_orderly_words(bundle, decoder, seed, frames, sharpness):
    words = decoder.decode([noise(seed, frames, len(bundle.alphabet) + 1, sharpness)])[1][0]
    assert all(0 <= word.start < word.end <= frames and 0 <= word.confidence <= 1 for word in words)
    assert all(word.text.split() == [word.text] and word.text not in word.alternatives for word in words)
    assert all(left.end <= right.start for left, right in pairwise(words))


@quick
@given(st.integers(0, 10**6))
def test_a_full_search_finds_the_likeliest_text(tmp_path_factory, seed):
    log_probs = noise(seed, 6, 3, 0.7)[:, ::-1]
    totals = {}
    for path in product(range(3), repeat=6):
        text = "".join("_ab"[index] for index, _ in groupby(path) if index)
        totals[text] = totals.get(text, 0) + math.exp(log_probs[range(6), path].sum())
    everything = Effort(depth=50, width=500, margin=50)
    words = Decoder(Bundle(tmp_path_factory.getbasetemp(), "ab"), effort=everything).decode([log_probs])[1][0]
    assert "".join(word.text for word in words) == max(totals, key=totals.get)


def test_greedy_joins_repeats_unless_a_blank_parts_them():
    assert greedy(np.eye(4)[[1, 2, 2, 0, 2, 1, 0, 1, 3, 1]], " ab") == "aa b"


def test_threads_share_a_decoder(bundle, decoder):
    pages = [[noise(seed, 60, len(bundle.alphabet) + 1, 4)] for seed in range(16)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Decoder(bundle).decode, pages)) == [decoder.decode(page) for page in pages]


def test_a_missing_language_is_named(copied):
    with pytest.raises(UsageError, match="no language 'de'"):
        Decoder(copied, "de")


@pytest.mark.parametrize("kind", ["characters", "words"])
@pytest.mark.parametrize("size", [0, 50, 100_000])
def test_a_cut_off_model_is_named(copied, read, kind, size):
    path = copied.file(copied.languages["en"][kind])
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(ModelError, match=path.name):
        read("hello", using=Decoder(copied))


@pytest.mark.parametrize("damage", [{"weights": {"colour": 1}}, {"weights": {"language": "x"}}, {"words": None}])
def test_a_damaged_manifest_is_named(copied, damage):
    with pytest.raises(ModelError, match="manifest"):
        Decoder(replace(copied, languages={"en": copied.languages["en"] | damage}))
