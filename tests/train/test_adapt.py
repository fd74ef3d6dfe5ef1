"""Adapting, through the installed command."""

import json
import stat
import string
import subprocess
import urllib.request
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from edge_hwr import Reader
from edge_hwr.labels import read_labelled
from edge_hwr.scoring import score
from edge_hwr_train.adapt import split

# Our writer's "#" means "ř": nothing but learning can tell.
NAMES = ["Dvo#ak", "P#emysl", "Ji#ina", "Ond#ej", "Kate#ina", "Bed#ich"]


def meant(text):
    return text.replace("#", "ř")


def confirm_all(command, notes, pages):
    """Type the true text of every line into a running `review`, as its page does."""
    with subprocess.Popen([*command, "review", notes, "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
        link, opener = server.stdout.readline().strip(), urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def ask(path, **body):
            data = json.dumps(body).encode() if body else None
            with opener.open(urllib.request.Request(link + path, data, {"Content-Type": "application/json"})) as reply:
                return json.load(reply)

        try:
            for number, rows in enumerate(pages, 1):
                for line, row in zip(ask(f"pages/{number}")["lines"], rows, strict=True):
                    change = {"text": meant(row), "confirm": True, "version": line["version"]}
                    ask(f"pages/{number}/lines/{line['id']}/text", **change)
        finally:
            server.terminate()


def test_read_review_adapt_read(command, run, draw_page, phrases, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{NAMES[number % 6]} {phrase} {NAMES[number % 5]}" for number, phrase in enumerate(phrases)]
    pages, unseen = [rows[:9], rows[9:18]], rows[18:]
    Path("journal").mkdir()
    for name, lines in {"journal/1.png": pages[0], "journal/2.png": pages[1], "later.png": unseen}.items():
        Image.fromarray(draw_page(lines)).save(name)

    run("read", "journal", "--out", "notes.txt")
    confirm_all(command, "notes.txt", pages)
    report = run("adapt", "notes.txt", "--out", "my-hand").stdout

    truth = meant("\n".join(unseen))
    before, after = (run("read", "later.png", *model).stdout for model in ((), ("--model", "my-hand")))
    assert score([(truth, after)])["cer"] < score([(truth, before)])["cer"] / 2
    assert "Learnt from 14 lines and held 4 back" in report
    assert Reader("my-hand").bundle.alphabet.endswith("ř")
    assert stat.S_IMODE(Path("my-hand").stat().st_mode) == 0o700


def test_labels_that_spoil_the_network_do_not_reach_the_model(run, data, phrases, tmp_path):
    items = read_labelled(data / "lines.tsv")
    held = split(items)[1]
    for index, item in enumerate(items):
        # Wrong labels for all but the held-back lines, chosen so that the same lines are still held back.
        for mark in "" if item in held else string.printable:
            items[index] = replace(item, text=item.text.replace("e", "x").replace("r", "q") + mark)
            if split(items)[1] == held:
                break
    (tmp_path / "lines.tsv").write_text("\n".join(["file\ttext", *(f"{item.path}\t{item.text}" for item in items)]))
    report = run("adapt", tmp_path / "lines.tsv", "--out", tmp_path / "model", "--minutes", "0.4").stdout
    assert "keeps its old network" in report
    assert Reader(tmp_path / "model").read_line(data / "0.png").text == phrases[0]


@pytest.mark.parametrize(("out", "cause"), [("new", "at least 10 different lines"), (".", "exists already")])
def test_a_hopeless_request_is_refused_and_leaves_nothing(command, data, tmp_path, out, cause):
    (tmp_path / "mine.txt").write_text("mine")
    arguments = [*command, "adapt", data / "pages", "--out", tmp_path / out]
    result = subprocess.run(arguments, capture_output=True, text=True, check=False)
    assert result.returncode
    assert cause in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
