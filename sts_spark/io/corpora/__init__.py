"""The corpus formats: from a file's records to passages of text."""
