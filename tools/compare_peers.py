#!/usr/bin/env python3
"""Errors and time of edge-hwr, RapidOCR and Tesseract on the same pages and the same cores. Linux only.

    python3 -m venv /tmp/peers && /tmp/peers/bin/pip install rapidocr onnxruntime
    sudo apt install tesseract-ocr
    .venv/bin/python tools/compare_peers.py FOLDER --rapidocr /tmp/peers/bin/python --tesseract eng

Each reads one page at a time, from the file to the text, with its default settings. Start-up is left out.
They take turns for several rounds, and each page counts with its median time.
Errors are counted where the folder has labels.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean, median

from PIL import Image

from edge_hwr import Reader
from edge_hwr.errors import EdgeHwrError, InputError, MissingToolError
from edge_hwr.files import image_files
from edge_hwr.labels import UNREADABLE, read_labelled
from edge_hwr.scoring import score

Reading = tuple[str, float]  # the text, and the seconds that it took


def read_with_edge_hwr(pictures: list[Path], threads: int) -> list[Reading]:
    reader = Reader(threads=threads)
    reader.read(pictures[0])
    return [_timed(lambda path: reader.read(path).text, picture) for picture in pictures]


def read_with_rapidocr(python: str, pictures: list[Path], threads: int) -> list[Reading]:
    return json.loads(_run(python, Path(__file__).with_name("run_rapidocr.py"), threads, *pictures))


def read_with_tesseract(language: str, pictures: list[Path], threads: int) -> list[Reading]:
    """It has only a command, so the time that this takes on an empty picture is taken off."""
    os.environ["OMP_THREAD_LIMIT"] = str(threads)

    def read(picture: Path) -> str:
        return _run("tesseract", picture, "stdout", "-l", language)

    with tempfile.NamedTemporaryFile(suffix=".png") as empty:
        Image.new("L", (64, 64), 255).save(empty.name)
        start_up = min(_timed(read, Path(empty.name))[1] for _ in range(3))
    return [(text, seconds - start_up) for text, seconds in (_timed(read, picture) for picture in pictures)]


def _timed(read: Callable[[Path], str], picture: Path) -> Reading:
    start = time.perf_counter()
    return read(picture), time.perf_counter() - start


def _run(*command: object) -> str:
    try:
        return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout
    except OSError as error:
        raise MissingToolError(f"Cannot run {command[0]} ({error.strerror}): --help says how to get it.") from error
    except subprocess.CalledProcessError as error:
        raise MissingToolError(f"{command[0]} failed:\n{error.stderr}") from error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rapidocr", metavar="PYTHON", help="the Python that has RapidOCR")
    parser.add_argument("--tesseract", metavar="LANGUAGE", help="eng, deu or fra")
    parser.add_argument("--threads", type=int, default=2, choices=range(1, len(os.sched_getaffinity(0)) + 1))
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 10))
    parser.add_argument("--ignore-extra", action="store_true", help="as for `edge-hwr eval`")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])

    is_labelled = any(options.folder.glob("*.gt.txt")) or any(options.folder.glob("*.xml"))
    labelled = read_labelled(options.folder) if is_labelled else []
    pictures = [item.path for item in labelled] or image_files(options.folder)
    if not pictures:
        raise InputError(f"{options.folder} holds no pictures: check the path.")
    engines: dict[str, Callable[[list[Path], int], list[Reading]]] = {"edge-hwr": read_with_edge_hwr}
    if options.rapidocr:
        engines["RapidOCR"] = partial(read_with_rapidocr, options.rapidocr)
    if options.tesseract:
        engines["Tesseract"] = partial(read_with_tesseract, options.tesseract)

    print(f"Pages: {len(pictures)}, threads: {options.threads}\n")
    print("| Engine | CER % | WER % | Mean ms | Median ms | Mean against edge-hwr |\n|---|--:|--:|--:|--:|--:|")
    rounds = [[read(pictures, options.threads) for read in engines.values()] for _ in range(options.rounds)]
    own_mean = 0.0
    for name, *runs in zip(engines, *rounds, strict=True):
        times = [1000 * median(seconds for _, seconds in page) for page in zip(*runs, strict=True)]
        own_mean = own_mean or mean(times)
        errors = "- | -"
        if labelled:
            truths = (item.text.replace(UNREADABLE, " ") for item in labelled)
            figures = score(zip(truths, (text for text, _ in runs[0]), strict=True), options.ignore_extra)
            errors = f"{figures['cer']:.1f} | {figures['wer']:.1f}"
        print(f"| {name} | {errors} | {mean(times):.0f} | {median(times):.0f} | {mean(times) / own_mean:.1f} x |")


if __name__ == "__main__":
    try:
        main()
    except EdgeHwrError as error:
        sys.exit(str(error))
