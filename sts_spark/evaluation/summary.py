"""An evaluation's results, with the means over datasets and the tests between methods."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from sts_spark.evaluation import decisions
from sts_spark.evaluation.rated import SAMPLE_PAIRS
from sts_spark.io.terminal import table
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.lazy import cached_property
from sts_spark.methods.registry import METHODS


@dataclass(frozen=True)
class Summary:
    signature: str
    results: list[dict[str, Any]]
    """The rows of `correlation.results`, and whether each method was fitted on that dataset."""
    pooled: dict[str, dict[str, float | None]]
    coverage: float | None

    @cached_property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(row["method"] for row in self.results))

    @cached_property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(row["dataset"] for row in self.results))

    @cached_property
    def cells(self) -> dict[tuple[str, str], dict[str, Any]]:
        return {(row["method"], row["dataset"]): row for row in self.results}

    def mean(self, method: str, figure: str = "pearson") -> Any:
        """Weighted by scored pairs, over the datasets where the correlation is defined."""
        rows = [r for r in self.results if r["method"] == method and r["pearson"] is not None]
        if not rows:
            return None
        return np.average(
            [r[figure] for r in rows], axis=0, weights=[r["pairs"] for r in rows]
        ).tolist()

    def interval(self, method: str) -> list[float] | None:
        if self.mean(method) is None:
            return None
        bounds: Array = self.mean(method) + np.quantile(
            self.mean(method, "deviations"), [0.025, 0.975]
        )
        return list(np.clip(bounds, -1, 1).tolist())

    def comparison(self, first: str, second: str) -> dict[str, Any]:
        """A two-sided paired bootstrap test of the difference in weighted mean Pearson."""
        difference = self.mean(first) - self.mean(second)
        noise = np.subtract(self.mean(first, "deviations"), self.mean(second, "deviations"))
        p_value = (1 + int((np.abs(noise) >= abs(difference)).sum())) / (1 + len(noise))
        return {"method": first, "against": second, "difference": difference, "p_value": p_value}

    @cached_property
    def comparisons(self) -> list[dict[str, Any]]:
        """Each method against the best."""
        defined = [method for method in self.methods if self.mean(method) is not None]
        best = max(defined, key=self.mean, default="")
        return [self.comparison(method, best) for method in defined if method != best]

    def label(self, method: str) -> str:
        return f"{method}*" if METHODS[method].is_supervised else method

    @property
    def notes(self) -> list[str]:
        def datasets(test: Any) -> str:
            return ", ".join(dict.fromkeys(row["dataset"] for row in self.results if test(row)))

        notes = []
        if any(METHODS[method].is_supervised for method in self.methods):
            notes.append("* Supervised: fitted on rated pairs.")
        for method in self.methods:
            if seen := datasets(
                lambda row, method=method: row["method"] == method and row["in_training_data"]
            ):
                notes.append(
                    f"{method} was fitted on pairs of {seen}, so its figures there flatter it."
                )
        if sampled := datasets(lambda row: row["sampled"]):
            notes.append(
                f"All but Pearson come from a seeded sample of {SAMPLE_PAIRS:,} pairs in {sampled}."
            )
        if undefined := datasets(lambda row: row["pearson"] is None):
            notes.append(
                f"n/a, and left out of the mean: the scores or gold are constant in {undefined}."
            )
        if self.coverage is not None:
            notes.append(
                f"Vocabulary coverage: the model knows {self.coverage:.1%} of the words sampled."
            )
        return [*notes, f"Signature: {self.signature}"]

    def to_json(self) -> str:
        content = {
            "signature": self.signature,
            "results": [
                {k: v for k, v in row.items() if k != "deviations"} for row in self.results
            ],
            "weighted_mean": {method: self.mean(method) for method in self.methods},
            "weighted_mean_interval": {method: self.interval(method) for method in self.methods},
            "pooled": self.pooled,
            "comparisons": self.comparisons,
            "coverage": self.coverage,
        }
        return json.dumps(_rounded(content), indent=2)

    def to_text(self) -> str:
        tables = (self.by_dataset(), self.overall(), self.decisions())
        return "\n\n".join([*(table(*each) for each in tables if each[1]), "\n".join(self.notes)])

    def decisions(self) -> tuple[list[str], list[list[Any]]]:
        """For the datasets whose gold is yes or no."""
        rows = [row for row in self.results if row["roc_auc"] is not None]
        figures = [name for name in decisions.FIGURES if any(r[name] is not None for r in rows)]
        titles = [
            name.replace("_", " ").replace("roc auc", "ROC AUC").replace("f1", "F1")
            for name in figures
        ]
        return ["method", "dataset", *titles], [
            [self.label(row["method"]), row["dataset"], *map(row.get, figures)] for row in rows
        ]

    def by_dataset(self) -> tuple[list[str], list[list[Any]]]:
        header = [
            "method",
            "dataset",
            "pairs",
            "Pearson",
            "95% interval",
            "Spearman",
            "95% interval",
        ]
        return header, [
            [
                self.label(row["method"]),
                row["dataset"],
                row["pairs"],
                *(row["pearson"], _bracketed([row["pearson_low"], row["pearson_high"]])),
                *(row["spearman"], _bracketed([row["spearman_low"], row["spearman_high"]])),
            ]
            for row in self.results
        ]

    def overall(self) -> tuple[list[str], list[list[Any]]]:
        tests = {test["method"]: [test["difference"], test["p_value"]] for test in self.comparisons}
        columns: dict[str, list[Any]] = {
            "method": list(map(self.label, self.methods)),
            "weighted mean Pearson": list(map(self.mean, self.methods)),
            "95% interval": [_bracketed(self.interval(method)) for method in self.methods],
        }
        if tests:
            for k, title in enumerate(("less the best", "p")):
                columns[title] = [tests.get(method, ["", ""])[k] for method in self.methods]
        if len(self.datasets) > 1:
            for figure in ("Pearson", "Spearman"):
                columns[f"pooled {figure}"] = [self.pooled[m][figure.lower()] for m in self.methods]
        return list(columns), list(map(list, zip(*columns.values(), strict=True)))


def _bracketed(bounds: list[float] | None) -> str | None:
    return None if bounds is None or None in bounds else f"[{bounds[0]:.3f}, {bounds[1]:.3f}]"


def _rounded(value: Any) -> Any:
    """To the five decimals that the task's own script prints."""
    if isinstance(value, dict):
        return {key: item if "threshold" in key else _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_rounded, value))
    return round(value, 5) if isinstance(value, float) else value
