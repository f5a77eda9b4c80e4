"""Sentence transformers: finding their files, and running them."""
