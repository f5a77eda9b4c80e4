"""The units that are counted and embedded: words, and character n-grams of three lengths."""

NGRAM_UNITS = {"char2": 2, "char3": 3, "char4": 4}
UNITS = ("word", *NGRAM_UNITS)
