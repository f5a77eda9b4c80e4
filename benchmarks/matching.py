"""The accuracy of `match` and `dedupe`, with each table left out of the fit that scores it."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from scripts import public_data
from scripts.fit_ranker import fit_ranker, shortlists
from scripts.public_data import Linkage
from sts_spark import Model
from sts_spark.evaluation.decisions import Curve
from sts_spark.io.terminal import table
from sts_spark.local import api
from sts_spark.search.request import Columns, Request


def tables(data: Path) -> str:
    lists, rows, groups = shortlists(data), [], []
    for name in public_data.TABLES:
        linkage = public_data.linkage(data, name)
        request = Request(Model.load(), ranker=fit_ranker([s for s in lists if s.name != name]))
        if linkage.left is linkage.right:
            groups += [
                [name, t / 100, _pair_f1(linkage, replace(request, threshold=t / 100))]
                for t in range(40, 62, 2)
            ]
        else:
            one_to_one = figures(linkage, replace(request, one_to_one=True))[0]
            rows.append([name, *figures(linkage, request), one_to_one])
    header = ["table", "top-1", "F1 at 0.5", "best F1", "its threshold", "top-1, one to one"]
    neural = Request(Model.load(), "transformer")
    rows.append(
        ["banking77, transformer", *figures(public_data.linkage(data, "banking77"), neural), ""]
    )
    return f"{table(header, rows)}\n\n{table(['--loose', 'threshold', 'pair F1'], groups)}"


def figures(linkage: Linkage, request: Request) -> list[Any]:
    frames = [frame.assign(place=range(len(frame))) for frame in (linkage.left, linkage.right)]
    found = api.match(frames, [Columns(linkage.columns)] * 2, request).dropna(subset="rank")
    is_right = linkage.are_matches(*(found[f"{s}_place"].to_numpy(int) for s in ("left", "right")))
    curve = Curve.of(is_right, found.score.to_numpy(float), linkage.rows_with_a_match)
    return [float(curve.recall[-1]), curve.at(0.5)[0], float(curve.f1.max()), curve.best_threshold]


def _pair_f1(linkage: Linkage, request: Request) -> float:
    marked = api.dedupe(linkage.left, Columns(linkage.columns), request, None, False)
    groups = marked.groupby(marked.duplicate_of.fillna(marked.row)).indices.values()
    pairs = np.array([pair for rows in groups for pair in combinations(rows, 2)]).reshape(-1, 2)
    right = linkage.are_matches(pairs[:, 0], pairs[:, 1]).sum()
    return float(2 * right / (len(pairs) + len(linkage.matches or ()) / 2))
