"""Searching on several cores, with real helper processes."""

import gc
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from edge_hwr.bundle import Bundle
from edge_hwr.decoding.decoder import Decoder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds the helpers in /proc")


def helpers():
    children = {pid for file in Path("/proc/self/task").glob("*/children") for pid in file.read_text().split()}
    return {int(pid) for pid in children if b"decoding.helpers" in Path(f"/proc/{pid}/cmdline").read_bytes()}


@pytest.fixture(scope="module")
def bundle():
    return Bundle.load()


@pytest.fixture(scope="module")
def pages(bundle):
    logits = np.random.default_rng(0).normal(size=(6, 7, 60, len(bundle.alphabet) + 1)) * 4
    logits[..., :2] += 8  # blanks and spaces
    return [list(page) for page in logits - np.logaddexp.reduce(logits, axis=3, keepdims=True)]


@pytest.fixture(scope="module")
def alone(bundle, pages):
    return list(map(Decoder(bundle, words=["Zorvik"]).decode, pages))


@pytest.fixture
def crewed(bundle, pages):
    """A decoder for three cores, and the processes that it has started."""
    others, decoder = helpers(), Decoder(bundle, words=["Zorvik"], cores=3)
    decoder.decode(pages[0])
    return [decoder, helpers() - others]


def test_helpers_do_a_share_and_change_no_reading(crewed, pages, alone):
    decoder, started = crewed
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(decoder.decode, pages)) == alone
    assert len(started) == 2
    assert all("-words.klm" in Path(f"/proc/{pid}/maps").read_text() for pid in started)


def test_a_killed_helper_loses_no_text(crewed, pages, alone):
    decoder, started = crewed
    os.kill(started.pop(), signal.SIGKILL)
    assert list(map(decoder.decode, pages)) == alone


def test_helpers_end_with_their_decoder(crewed):
    started = crewed.pop()
    crewed.clear()
    gc.collect()
    assert started and not started & helpers()


def test_a_single_line_starts_no_helper(bundle, pages):
    others, decoder = helpers(), Decoder(bundle, cores=3)
    decoder.decode(pages[0][:1])
    assert helpers() <= others


def test_a_helper_does_without_numpy():
    imports = "import sys, edge_hwr.decoding.helpers; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", imports], text=True) == "False\n"
