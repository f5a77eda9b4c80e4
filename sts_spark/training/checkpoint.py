"""The weights after a run's last finished round, kept beside the model until the run ends."""

import tempfile
from pathlib import Path

import numpy as np

from sts_spark.io.storage import Location
from sts_spark.kernels.arrays import Array


class Checkpoint:
    def __init__(self, model: Location, unit: str, run: str) -> None:
        """Only a run with the same corpus, vocabulary and settings has the same `run`."""
        self._folder, self._run = model / f".training-{unit}", run

    def load(self) -> tuple[int, Array] | None:
        """How many rounds are done, and the weights."""
        saved = self._folder.children() if self._folder.exists() else []
        own = {int(f.name.split(".")[1]): f for f in saved if f.name.startswith(f"{self._run}.")}
        if not own:
            return None
        with tempfile.TemporaryDirectory(prefix="sts-spark-") as scratch:
            return max(own), np.load(own[max(own)].on_disk(Path(scratch)), allow_pickle=False)

    def save(self, rounds_done: int, weights: Array) -> None:
        target = self._folder / f"{self._run}.{rounds_done}.npy"
        with target.written() as draft:
            np.save(draft, weights)
        for file in self._folder.children():
            if file.name != target.name:
                file.remove()

    def remove(self) -> None:
        self._folder.remove()
