"""File systems, and table and corpus formats to and from Arrow batches."""
