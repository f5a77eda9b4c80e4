"""Corpora as Spark DataFrames of passages: one reader for each format."""
