"""The scoring methods: one file for each family, and `registry` for their names."""
