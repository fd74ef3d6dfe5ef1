"""A network's weights with what is needed to rebuild it, as one .npz file that holds no code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

import numpy as np

from edge_hwr.bundle import MANIFEST, Bundle
from edge_hwr.errors import ModelError
from edge_hwr.files import replacing

if TYPE_CHECKING:
    import keras

FORMAT_VERSION = 1
RUN_WEIGHTS = "weights.npz"
NEWCOMER_HANDICAP = 1.0  # nats


@dataclass(frozen=True)
class Weights:
    architecture: str
    alphabet: str
    arrays: Sequence[np.ndarray]

    @classmethod
    def load(cls, path: Path) -> "Weights":
        """Open a weights file, or that of a training run's folder or of a bundle."""
        if (path / MANIFEST).exists():
            bundle = Bundle.load(path)
            path = bundle.file(bundle.weights or RUN_WEIGHTS)
        elif path.is_dir():
            path /= RUN_WEIGHTS
        try:
            with np.load(path) as file:
                if file["version"] > FORMAT_VERSION:
                    raise ModelError(f"{path} is from a newer release: upgrade edge-hwr.")
                arrays = [file[name].astype(np.float32) for name in file if name.startswith("arr_")]
                return cls(str(file["architecture"]), str(file["alphabet"]), arrays)
        except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
            raise ModelError(
                f"Cannot read weights from {path}: give a folder that `train` or `export` wrote."
            ) from error

    def save(self, path: Path, compact: bool = False) -> None:
        """`compact` halves the kernels' precision; the statistics beside them would overflow."""
        arrays = [array.astype(np.float16) if compact and array.ndim > 1 else array for array in self.arrays]
        with replacing(path, private=True) as file:
            np.savez(file, *arrays, version=FORMAT_VERSION, architecture=self.architecture, alphabet=self.alphabet)

    def network(self) -> "keras.Model":
        from edge_hwr_train import networks

        model = networks.build(self.architecture, self.alphabet)
        model.set_weights(self.arrays)
        return model

    def softened(self, temperature: float) -> "Weights":
        """The same recogniser, less sure of itself."""
        *rest, kernel, bias = self.arrays
        return replace(self, arrays=[*rest, kernel / temperature, bias / temperature])

    def with_characters(self, look_alikes: Mapping[str, str]) -> "Weights":
        """The same recogniser with more classes. Each starts as a less likely copy of its look-alike."""
        *rest, kernel, bias = self.arrays
        old = len(self.alphabet) + 1
        sources = [*range(old), *(self.alphabet.index(known) + 1 for known in look_alikes.values())]

        def widened(array: np.ndarray, handicap: float) -> np.ndarray:
            by_class = array.reshape(-1, old)[:, sources]
            by_class[:, old:] -= handicap
            return by_class.reshape(*array.shape[:-1], -1)

        alphabet = self.alphabet + "".join(look_alikes)
        return Weights(self.architecture, alphabet, [*rest, widened(kernel, 0), widened(bias, NEWCOMER_HANDICAP)])
