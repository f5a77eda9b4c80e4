"""Lemmas, parts of speech, senses, information content and paraphrases, as arrays."""
