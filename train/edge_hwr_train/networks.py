"""The networks. All take pixels from 0 to 255, are of free size, and train under TensorFlow or JAX."""

from collections.abc import Callable
from typing import Any

import keras
from keras import layers, ops

from edge_hwr.strips import HEIGHT

Tensor = Any

CONTEXT_WIDTH = 240
CONTEXT_BLOCKS = 4
DOUBLINGS = 4  # each recurrence looks 2**4 steps, about ten characters, each way
DROPOUT = 0.1
OUTPUT = "output"
TRUNK = "trunk"  # the end of the layers that see shapes, and the start of those that see their context
MIDWAY = "midway"  # the layer that an auxiliary CTC head reads while training


class GatedRecurrence(layers.Layer):
    """h[t] = a[t] h[t-1] + (1 - a[t]) v[t] along the width.

    Computed by doubling, so that it needs no loop op and converts to full int8.
    """

    def __init__(self, backwards: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.backwards = backwards

    def call(self, keep: Tensor, value: Tensor) -> Tensor:
        state = value - keep * value
        for distance in (2**doubling for doubling in range(DOUBLINGS)):
            state = state + keep * self._earlier(state, distance)
            keep = keep * self._earlier(keep, distance)
        return state

    def _earlier(self, x: Tensor, distance: int) -> Tensor:
        if self.backwards:
            return ops.pad(x, ((0, 0), (0, 0), (0, distance), (0, 0)))[:, :, distance:, :]
        return ops.pad(x, ((0, 0), (0, 0), (distance, 0), (0, 0)))[:, :, :-distance, :]

    def compute_output_shape(self, keep_shape: Any, value_shape: Any) -> Any:
        return value_shape


class Unfold(layers.Layer):
    """Trade channels for twice the height and width."""

    def call(self, x: Tensor) -> Tensor:
        if keras.backend.backend() == "tensorflow":
            import tensorflow as tf

            return tf.nn.depth_to_space(x, 2)  # one op that XNNPACK runs at any size
        batch, height, width, channels = x.shape
        x = ops.transpose(ops.reshape(x, (batch, height, width, 2, 2, channels // 4)), (0, 1, 3, 2, 4, 5))
        return ops.reshape(x, (batch, 2 * height, 2 * width, channels // 4))

    def compute_output_shape(self, input_shape: Any) -> Any:
        batch, height, width, channels = input_shape
        return batch, height and 2 * height, width and 2 * width, channels // 4


def compact(classes: int) -> keras.Model:
    """The default recogniser: a residual trunk, then convolutions in turn with gated recurrences."""
    strip = keras.Input((HEIGHT, None, 1))
    x = _conv(strip, 24, 5, strides=2)
    x = _residual(_conv(x, 56, strides=2))
    x = _residual(_conv(x, 96, strides=2))
    x = _conv(x, 160, strides=(2, 1))
    x = _conv(x, CONTEXT_WIDTH, (3, 1), padding="valid", activation=None)
    x = layers.Identity(name=TRUNK)(x)
    for block in range(CONTEXT_BLOCKS):
        x = _add_branch(x, _conv(x, 384, (1, 3)))
        both_ways = layers.Concatenate()([_recur(x, backwards) for backwards in (False, True)])
        x = _add_branch(x, both_ways, MIDWAY if block + 1 == CONTEXT_BLOCKS // 2 else None)
    # A step spans two frames, which halves the work of all but the first layers.
    return keras.Model(strip, _output(x, 2 * classes))


def classic(classes: int) -> keras.Model:
    """Seven convolutions and two BiLSTM layers, after Shi, Bai and Yao 2015."""
    strip = keras.Input((HEIGHT, None, 1))
    x = strip
    for channels, pool in ((64, 2), (128, 2), (256, None), (256, (2, 1)), (512, None), (512, (2, 1))):
        x = _conv(x, channels)
        x = layers.MaxPooling2D(pool)(x) if pool else x
    x = ops.squeeze(_conv(x, 512, (3, 1), padding="valid"), axis=1)
    x = layers.Identity(name=TRUNK)(x)
    x = layers.Bidirectional(layers.LSTM(256, return_sequences=True), name=MIDWAY)(x)
    x = layers.Bidirectional(layers.LSTM(256, return_sequences=True))(x)
    return keras.Model(strip, _output(ops.expand_dims(x, 1), classes))


def detector() -> keras.Model:
    """A U-Net whose output edge_hwr.detection describes."""
    page = keras.Input((None, None, 2))
    x = _conv(page, 16, strides=2)
    skips = []
    for channels in (24, 48, 64):
        x = _conv(_conv(x, channels, strides=2), channels)
        skips.append(x)
    x = _residual(_conv(x, 96, strides=2))
    for skip in reversed(skips):
        channels = skip.shape[-1]
        x = _conv(layers.Add()([skip, Unfold()(_conv(x, 4 * channels, 1))]), channels)
    return keras.Model(page, _output(x, 7))


RECOGNISERS: dict[str, Callable[[int], keras.Model]] = {"compact": compact, "classic": classic}


def build(architecture: str, alphabet: str) -> keras.Model:
    return detector() if architecture == "detector" else RECOGNISERS[architecture](len(alphabet) + 1)


def _conv(x: Tensor, channels: int, kernel: Any = 3, activation: str | None = "relu6", **options: Any) -> Tensor:
    # relu6 bounds the range that int8 has to cover.
    x = layers.Conv2D(channels, kernel, use_bias=False, **{"padding": "same"} | options)(x)
    x = layers.BatchNormalization(momentum=0.95)(x)
    return layers.Activation(activation)(x) if activation else x


def _output(x: Tensor, channels: int) -> Tensor:
    return layers.Conv2D(channels, 1, name=OUTPUT, dtype="float32")(x)


def _residual(x: Tensor) -> Tensor:
    channels = x.shape[-1]
    return layers.Activation("relu6")(x + _conv(_conv(x, channels), channels, activation=None))


def _recur(x: Tensor, backwards: bool) -> Tensor:
    keep = _conv(x, CONTEXT_WIDTH // 2, 1, activation="sigmoid")
    return GatedRecurrence(backwards)(keep, _conv(x, CONTEXT_WIDTH // 2, 1, activation="tanh"))


def _add_branch(x: Tensor, branch: Tensor, name: str | None = None) -> Tensor:
    return layers.Add(name=name)([x, layers.Conv2D(CONTEXT_WIDTH, 1)(layers.Dropout(DROPOUT)(branch))])
