"""The Spark jobs that build a model from a corpus: vocabularies, concept counts and embeddings."""
