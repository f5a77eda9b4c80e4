"""Tables of texts in any format, to and from Arrow batches."""
