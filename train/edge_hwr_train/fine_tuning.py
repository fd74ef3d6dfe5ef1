"""Carry a trained recogniser on with a few lines of one hand."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

import keras
from rapidfuzz.distance import Levenshtein

from edge_hwr.bundle import Bundle
from edge_hwr.decoding.ctc import greedy
from edge_hwr.recogniser import Recogniser
from edge_hwr_train.data import letters
from edge_hwr_train.data.augment import unaltered
from edge_hwr_train.data.babble import Babble
from edge_hwr_train.data.batches import LineBatches
from edge_hwr_train.data.dice import Dice
from edge_hwr_train.data.drawing import Drawing
from edge_hwr_train.data.hands import write
from edge_hwr_train.data.sources import Mixture, pick, spellable
from edge_hwr_train.data.supply import plain_batches
from edge_hwr_train.data.workers import Feed
from edge_hwr_train.muon import Muon
from edge_hwr_train.networks import OUTPUT, TRUNK
from edge_hwr_train.objectives import Recognition
from edge_hwr_train.weights import Weights

ROWS = 4
ROUND = 20  # steps at one learning rate
RATE = 1.5e-3
STEPS_A_LINE, FEWEST_STEPS, MOST_STEPS = 24, 300, 1200
AUGMENTATION = 0.8
CONTEXT_LINES = 80  # on fewer, the context layers would learn the lines by heart
# Shares of lines that are put together from the owner's letters: the owner's words in a new order, and new words.
REORDERED, BABBLED = 0.15, 0.3
# Few lines make the network forget as it learns, so it goes only part of the way to the new weights.
SHARES = (0, 0.3, 0.5, 0.75)
PROOF = 3  # nats that going all the way would have to gain on the held-back lines
TEMPERATURE = 1.25  # a network that has learnt its lines well is too sure of others, and overrules the language models


def fine_tune(
    base: Bundle, drawings: list[Drawing], held: list[Drawing], seconds: float, report: Callable[[float, str], None]
) -> Weights | None:
    """Stops after `seconds`, or sooner if there are few lines. None if the `held` lines gain nothing by it."""
    aligner = Recogniser(base)
    start = Weights.load(base.folder).with_characters(_look_alikes(drawings, aligner))
    lines = LineBatches(_mixture(drawings, aligner, base), start.alphabet, ROWS, 1, AUGMENTATION)
    with closing(Feed(lines, 0, workers=1)) as feed:
        keras.utils.set_random_seed(1)
        network = start.network()
        _freeze(network, context=len(drawings) < CONTEXT_LINES)
        objective = Recognition(network, start.alphabet, auxiliary=False)
        model = objective.trainee
        model.compile(Muon(kernel_decay=0, warm_up=ROUND), objective.loss)
        began, step, steps = time.monotonic(), 0, min(max(STEPS_A_LINE * len(drawings), FEWEST_STEPS), MOST_STEPS)
        while (done := max(step / steps, (time.monotonic() - began) / seconds)) < 1:
            report(done, "learning your hand")
            model.optimizer.learning_rate = RATE * (1 - done)
            model.fit(feed.take(ROUND), steps_per_epoch=ROUND, shuffle=False, verbose=0)
            step += ROUND
    learnt, checks = network.get_weights(), plain_batches(spellable(held, start.alphabet), start.alphabet, ROWS)

    def blend(share: float) -> Weights:
        arrays = [old + share * (new - old) for old, new in zip(start.arrays, learnt, strict=True)]
        return replace(start, arrays=arrays).softened(TEMPERATURE)

    def cost(share: float) -> float:
        network.set_weights(blend(share).arrays)
        return objective.surprise(checks) + PROOF * share

    share = min(SHARES, key=cost)
    return blend(share) if share else None


def _freeze(network: keras.Model, context: bool) -> None:
    after_trunk = network.layers[network.layers.index(network.get_layer(TRUNK)) :]
    for layer in network.layers:
        # A few lines of one hand would spoil the statistics that a million gave.
        is_norm = isinstance(layer, keras.layers.BatchNormalization)
        layer.trainable = not (is_norm or (context and layer in after_trunk and layer.name != OUTPUT))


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


def _mixture(drawings: list[Drawing], aligner: Recogniser, base: Bundle) -> Callable[[Dice], Drawing]:
    known = spellable(drawings, aligner.alphabet)
    hand = letters.hand_of(known, aligner) if known else None
    if hand is None:
        return pick(drawings)
    author = Babble.like(hand.text, base) or hand
    return Mixture(
        [
            pick(drawings),
            lambda dice: write(hand.phrase(dice), hand, [], dice),
            lambda dice: write(author.phrase(dice), hand, [], dice),
        ],
        [1 - REORDERED - BABBLED, REORDERED, BABBLED],
    )
