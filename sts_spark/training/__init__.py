"""The arithmetic of counting, word2vec, merging and fitting. `spark` distributes it."""
