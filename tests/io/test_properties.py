import json
import random
from collections import Counter

import pytest

from tests import fuzz_readers
from tests.conftest import run_job
from tests.random_tables import FORMATS, random_table, save


@pytest.mark.parametrize("form", FORMATS)
def test_every_row_and_value_is_found_again_or_the_file_is_refused(tmp_path, form):
    source, out, scored = tmp_path / f"in.{form}", tmp_path / "out.jsonl", 0
    for seed in range(60):
        rng = random.Random(f"{form} {seed}")
        header, rows, texts = random_table(rng)
        has_header = form in ("jsonl", "json", "parquet") or rng.random() < 0.5
        save(source, header if has_header else None, rows)
        columns = [] if has_header else ["--columns", ",".join(str(i + 1) for i in texts)]
        if (
            run_job("score", source, *columns, "--method", "baseline", "--out", out, "--overwrite")
            == 0
        ):
            found = [list(json.loads(line).values()) for line in out.read_text().splitlines()]
            assert [row[0 if has_header else 2 : -1] for row in found] == rows, seed
            scored += 1
    assert scored > 40


def test_damaged_files_give_rows_or_a_refusal(tmp_path):
    outcomes = Counter(fuzz_readers.outcome(seed, tmp_path) for seed in range(400))
    assert min(outcomes["rows"], outcomes["refused"]) > 50
