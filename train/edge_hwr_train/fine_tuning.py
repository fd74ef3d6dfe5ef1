"""Carry a trained recogniser on with a few lines of one hand."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

import keras
import numpy as np
from rapidfuzz.distance import Levenshtein

from edge_hwr.decoding.ctc import greedy
from edge_hwr.recogniser import Recogniser
from edge_hwr_train.data import letters
from edge_hwr_train.data.augment import unaltered
from edge_hwr_train.data.batches import LineBatches
from edge_hwr_train.data.dice import Dice
from edge_hwr_train.data.drawing import Drawing
from edge_hwr_train.data.hands import write
from edge_hwr_train.data.sources import Mixture, pick, spellable
from edge_hwr_train.data.supply import plain_batches
from edge_hwr_train.data.workers import Feed
from edge_hwr_train.muon import Muon
from edge_hwr_train.objectives import Recognition
from edge_hwr_train.weights import Weights

ROWS = 4
ROUND = 20  # steps at one learning rate
RATE = 4e-4
STEPS_A_LINE, FEWEST_STEPS = 8, 180
AUGMENTATION = 0.7
RECOMBINED = 0.15  # share of lines made of the owner's words and letters in a new order
# Few lines make the network forget more than it learns, so it goes only part of the way to the new weights.
SHARES = (0, 0.35, 0.6, 0.85)
PROOF = 4  # held-back characters that going all the way would have to put right


def fine_tune(
    base: Weights,
    aligner: Recogniser,
    drawings: list[Drawing],
    held: list[Drawing],
    seconds: float,
    report: Callable[[float, str], None],
) -> Weights | None:
    """Stops after `seconds`, or sooner if there are few lines. None if the `held` lines gain nothing by it."""
    start = base.with_characters(_look_alikes(drawings, aligner))
    lines = LineBatches(_mixture(drawings, aligner), start.alphabet, ROWS, 1, AUGMENTATION)
    with closing(Feed(lines, 0, workers=1)) as feed:
        keras.utils.set_random_seed(1)
        network = start.network()
        for layer in network.layers:
            # A few lines of one hand would spoil the statistics that a million gave.
            layer.trainable = not isinstance(layer, keras.layers.BatchNormalization)
        objective = Recognition(network, start.alphabet, auxiliary=False)
        model = objective.trainee
        model.compile(Muon(kernel_decay=0, warm_up=ROUND), objective.loss)
        began, step, steps = time.monotonic(), 0, max(STEPS_A_LINE * len(drawings), FEWEST_STEPS)
        while (done := max(step / steps, (time.monotonic() - began) / seconds)) < 1:
            report(done, "learning your hand")
            model.optimizer.learning_rate = RATE * (1 - done)
            model.fit(feed.take(ROUND), steps_per_epoch=ROUND, shuffle=False, verbose=0)
            step += ROUND
    learnt, checks = network.get_weights(), plain_batches(spellable(held, start.alphabet), start.alphabet, ROWS)
    characters = max(sum(len(drawing.text) for drawing in held), 1)

    def blend(share: float) -> list[np.ndarray]:
        return [old + share * (new - old) for old, new in zip(start.arrays, learnt, strict=True)]

    def cost(share: float) -> float:
        network.set_weights(blend(share))
        return objective.error(checks) * characters / 100 + PROOF * share

    share = min(SHARES, key=cost)
    return replace(start, arrays=blend(share)) if share else None


def _look_alikes(drawings: list[Drawing], recogniser: Recogniser) -> dict[str, str]:
    """For each character that the alphabet lacks, the one that is most often read in its place."""
    votes: dict[str, Counter[str]] = {}
    for drawing in drawings:
        if new := set(drawing.text) - set(recogniser.alphabet):
            votes |= {character: Counter("?") for character in sorted(new - set(votes))}
            read = greedy(recogniser(unaltered(drawing)), recogniser.alphabet)
            for edit in Levenshtein.editops(drawing.text, read):
                if edit.tag == "replace" and drawing.text[edit.src_pos] in new:
                    votes[drawing.text[edit.src_pos]][read[edit.dest_pos]] += 2
    return {character: counts.most_common(1)[0][0] for character, counts in votes.items()}


def _mixture(drawings: list[Drawing], aligner: Recogniser) -> Callable[[Dice], Drawing]:
    known = spellable(drawings, aligner.alphabet)
    hand = letters.hand_of(known, aligner) if known else None
    if hand is None:
        return pick(drawings)
    return Mixture(
        [pick(drawings), lambda dice: write(hand.phrase(dice), hand, [], dice)], [1 - RECOMBINED, RECOMBINED]
    )
