"""Strings to tokens and n-grams, a whole batch at a time."""
