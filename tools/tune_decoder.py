"""Tune a bundle's decoder on the valid splits, and write the result into its manifest: tune_decoder.py DATA BUNDLE

Run it again whenever the recogniser or a language model changes. All languages get the same settings: the German split
holds only place names, and settings tuned on those alone would harm prose.
"""

import argparse
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from rapidfuzz.fuzz import ratio

from edge_hwr.bundle import Bundle
from edge_hwr.decoding.confidence import Evidence
from edge_hwr.decoding.ctc import greedy
from edge_hwr.decoding.decoder import Decoder
from edge_hwr.decoding.search import Weights
from edge_hwr.labels import read_labelled
from edge_hwr.reader import Reader
from edge_hwr.scoring import WORD, normalise, score


@dataclass(frozen=True)
class Split:
    path: str
    for_weights: float  # how much it counts
    for_confidence: float
    ignore_extra: bool = False


NOTES = Split("pages/gnhk/valid", 4, 3)
SPLITS = (
    NOTES,
    Split("lines/iam/valid.tsv", 1, 1),
    Split("pages/copiste/valid", 1, 0, True),
    Split("lines/dhsd/valid.tsv", 0.3, 0),
)
STEPS = {
    "language": 0.06,
    "word_share": 0.15,
    "case": 0.15,
    "rarity": 0.1,
    "character_bonus": 0.25,
    "space_bonus": 0.5,
    "unknown_word": 2.0,
    "fresh_start": 1.0,
}
LEAST_GAIN = 2e-3  # a step that cuts the errors by a smaller part follows noise
RIDGE = 1.0
SURE = 0.9
CAUTION = 0.4  # taken off the fitted log-odds, since other pages will fit less well than these

Samples = dict[Split, list[tuple[str, list[np.ndarray]]]]  # each picture's true text, and its lines' scores


def recognise(data: Path, model: Path) -> Samples:
    reader = Reader(model)
    return {
        split: [
            (item.text, reader.scores(item.path, line=split.path.startswith("lines")))
            for item in read_labelled(data / split.path)
        ]
        for split in SPLITS
    }


def configured(bundle: Bundle, **settings: Any) -> Bundle:
    return replace(bundle, languages={code: entry | settings for code, entry in bundle.languages.items()})


def read(decoder: Decoder, lines: list[np.ndarray]) -> str:
    return "\n".join(" ".join(word.text for word in line) for line in decoder.decode(lines)[1])


def error_rates(decoder: Decoder, samples: Samples) -> dict[Split, float]:
    return {
        split: score([(truth, read(decoder, lines)) for truth, lines in items], split.ignore_extra)["cer"]
        for split, items in samples.items()
    }


def tune_weights(bundle: Bundle, samples: Samples) -> Weights:
    """Move one weight at a time for as long as the errors fall."""

    @cache
    def loss(weights: Weights) -> float:
        rates = error_rates(Decoder(configured(bundle, weights=asdict(weights))), samples)
        print(*(f"{value:.2f}" for value in asdict(weights).values()), " CER", *rates.values(), flush=True)
        return float(np.average([math.log(cer + 1) for cer in rates.values()], weights=[s.for_weights for s in rates]))

    best, before = Weights(**next(iter(bundle.languages.values())).get("weights", {})), None
    while best != before:
        before = best
        for name, size in STEPS.items():
            for step in (size, -size):
                while (
                    loss(tried := replace(best, **{name: round(getattr(best, name) + step, 2)}))
                    < loss(best) - LEAST_GAIN
                ):
                    best = tried
    return best


def judged(decoder: Decoder, items: list[tuple[str, list[np.ndarray]]]) -> tuple[list[Evidence], np.ndarray]:
    """The evidence for each word read, and whether the true line most like its own has it, marks and case included."""
    evidence, right = [], []
    for truth, lines in items:
        for line in decoder.find_words(lines)[1]:
            text = " ".join(word.text for word in line)
            true_line = max(
                truth.splitlines(), key=lambda other: (len({*other.split()} & {*text.split()}), ratio(other, text))
            )
            true_words = {*true_line.split(), *normalise(true_line).split()}
            evidence += [word.evidence for word in line]
            right += [word.text in true_words for word in line]
    return evidence, np.array(right)


def fit_confidence(decoder: Decoder, samples: Samples) -> Evidence:
    """Logistic regression, by Newton's method."""
    parts = [
        (*judged(decoder, items), split.for_confidence) for split, items in samples.items() if split.for_confidence
    ]
    x = np.concatenate([evidence for evidence, _, _ in parts])
    y = np.concatenate([right for _, right, _ in parts])
    share = np.concatenate([np.full(len(right), 1000 * weight / len(right)) for _, right, weight in parts])
    fitted = np.zeros(x.shape[1])
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ fitted))
        curvature = (x.T * share * p * (1 - p)) @ x + RIDGE * np.eye(len(fitted))
        fitted += np.linalg.solve(curvature, x.T @ (share * (y - p)) - RIDGE * fitted)
    fitted[0] -= CAUTION
    return Evidence(*fitted.round(3).tolist())


def survival(decoder: Decoder, samples: Samples, alphabet: str) -> Iterator[str]:
    """Of the words that the network alone reads right, how many are still right after the search."""
    right, kept = Counter[str](), Counter[str]()
    for truth, lines in chain(*samples.values()):
        plain = " ".join(greedy(line, alphabet) for line in lines)
        words = Counter(WORD.findall(truth)) & Counter(WORD.findall(plain))
        right += words
        kept += words & Counter(WORD.findall(read(decoder, lines)))
    for kind, fits in (("words", bool), ("capitalised words", str.istitle), ("numbers", str.isdecimal)):
        before, after = (sum(n for word, n in counts.items() if fits(word)) for counts in (right, kept))
        yield f"Of {before} {kind} that are right without the search, {after / before:.1%} stay right"


def report(bundle: Bundle, samples: Samples) -> None:
    decoder = Decoder(bundle)
    without = error_rates(Decoder(bundle, use_lm=False), samples)
    for split, cer in error_rates(decoder, samples).items():
        print(f"{split.path}: CER {cer}, and {without[split]} without the language models")
    print(*survival(decoder, samples, bundle.alphabet), sep="\n")
    right = judged(decoder, samples[NOTES])[1]
    pages = (decoder.decode(lines)[1] for _, lines in samples[NOTES])
    rates = np.array([word.confidence for page in pages for line in page for word in line])
    sure, least = rates >= SURE, np.argsort(rates)[: len(rates) // 5]
    print(f"{NOTES.path}: {right.mean():.1%} of {len(right)} words are right")
    print(f"  {sure.mean():.1%} are rated {SURE} or more, and {right[sure].mean():.1%} of those are right")
    print(f"  the least confident fifth holds {(~right[least]).sum() / (~right).sum():.1%} of the errors")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("--measure", action="store_true", help="print the figures and change nothing")
    args = parser.parse_args()
    bundle, samples = Bundle.load(args.bundle), recognise(args.data, args.bundle)
    if not args.measure:
        bundle = configured(bundle, weights=asdict(tune_weights(bundle, samples)))
        bundle = configured(bundle, confidence=fit_confidence(Decoder(bundle), samples)._asdict())
        bundle.save()
    report(bundle, samples)


if __name__ == "__main__":
    main()
