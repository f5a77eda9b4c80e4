"""The most that the product accepts."""

LONGEST_TEXT = 1_000_000
"""In characters: about ten long articles."""
TOO_LONG = f"a text is longer than the limit of {LONGEST_TEXT:,} characters"

MOST_DATASETS = 1000
"""In one evaluation."""

MOST_FITTED_PAIRS = 200_000
"""`fit` takes a seeded sample of more."""
