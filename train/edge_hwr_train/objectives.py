"""What each network is trained towards, and how it is scored while it trains."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import layers, ops
from rapidfuzz.distance import Levenshtein

from edge_hwr.decoding.ctc import greedy
from edge_hwr.strips import FRAME
from edge_hwr_train.ctc import ctc_loss
from edge_hwr_train.data import views
from edge_hwr_train.data.batches import WIDTH
from edge_hwr_train.data.workers import Batch
from edge_hwr_train.networks import MIDWAY, OUTPUT

Tensor = Any

AUXILIARY_SHARE = 0.3
USUAL_CHARACTERS = 64  # in a strip; brings the loss to about nats a character
LOGIT_PULL = 2e-4  # keeps the logits in a range that int8 resolves


class Recognition:
    measure = "greedy CER"

    def __init__(self, network: keras.Model, alphabet: str, auxiliary: bool = True) -> None:
        self._alphabet = alphabet
        heads = [network.output]
        if auxiliary:
            dense = layers.Dense(network.output.shape[-1], dtype="float32")
            head = dense(network.get_layer(MIDWAY).output)
            # A random head would drag a trained network off course for hundreds of steps.
            kernel, bias = network.get_layer(OUTPUT).get_weights()
            dense.set_weights([kernel[0, 0], bias])
            heads.append(head if len(head.shape) == 4 else ops.expand_dims(head, 1))
        self.trainee = keras.Model(network.input, layers.Concatenate(axis=1, dtype="float32")(heads))

    def loss(self, labels: Tensor, output: Tensor) -> Tensor:
        heads = output.shape[1]
        logits = ops.reshape(output, (-1, WIDTH // FRAME, len(self._alphabet) + 1))
        losses = ops.reshape(ctc_loss(ops.repeat(labels, heads, axis=0), logits), (-1, heads)) / USUAL_CHARACTERS
        pull = LOGIT_PULL * ops.mean(ops.square(ops.relu(ops.abs(output[:, 0]) - 8)), axis=(1, 2))
        return ops.sum(losses * np.array([1, AUXILIARY_SHARE][:heads], np.float32), axis=1) + pull

    def surprise(self, batches: Sequence[Batch]) -> float:
        """Minus the log-probability of the labels. On a few lines it is a far steadier measure than their errors."""
        losses = [self.loss(labels, self.trainee.predict_on_batch(strips)) for strips, labels in batches]
        return USUAL_CHARACTERS * float(np.sum(losses))

    def error(self, batches: Sequence[Batch]) -> float:
        errors = characters = 0
        for strips, labels in batches:
            for output, label in zip(self.trainee.predict_on_batch(strips), labels, strict=True):
                truth = "".join(self._alphabet[index - 1] for index in label if index)
                errors += Levenshtein.distance(truth, greedy(output[0].reshape(WIDTH // FRAME, -1), self._alphabet))
                characters += len(truth)
        return 100 * errors / max(characters, 1)


class LineFinding:
    measure = "band error"

    def __init__(self, network: keras.Model) -> None:
        self.trainee = network

    def loss(self, target: Tensor, output: Tensor) -> Tensor:
        target = ops.cast(target, "float32")
        known, near = target[..., views.KNOWN] / 255, ops.cast(target[..., views.LOG_SIZE] > 0, "float32")
        band = ops.mean(ops.binary_crossentropy(target[..., :4] / 255, output[..., :4], from_logits=True), axis=-1)
        size = ops.abs(output[..., 4] - target[..., views.LOG_SIZE] / views.LOG_SIZE_UNIT)
        angle = target[..., views.ANGLE] * (np.pi / 128)
        heading = ops.square(output[..., 5] - ops.cos(angle)) + ops.square(output[..., 6] - ops.sin(angle))
        pull = LOGIT_PULL * ops.mean(ops.square(ops.relu(ops.abs(output) - 6)), axis=-1)
        return 10 * ops.mean(known * band + near * (0.6 * size + 0.25 * heading) + pull, axis=(1, 2))

    def error(self, batches: Sequence[Batch]) -> float:
        """The share of band pixels, true or found, on which the two disagree."""
        wrong = either = 0
        for pages, target in batches:
            known = target[..., views.KNOWN] > 0
            found, true = self.trainee.predict_on_batch(pages)[known][:, :4] > 0, target[known][:, :4] > 127
            wrong, either = wrong + int((found != true).sum()), either + int((found | true).sum())
        return 100 * wrong / max(either, 1)
