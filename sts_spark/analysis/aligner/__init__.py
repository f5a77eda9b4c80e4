"""The monolingual word aligner of Sultan, Bethard and Sumner (2014)."""
