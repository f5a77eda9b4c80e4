"""Compiled loops and the flat data structures that they work on. Nothing here knows of language."""
