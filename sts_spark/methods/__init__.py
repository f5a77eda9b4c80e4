"""The scoring methods. `registry` says what each is, and `scorer.Model` runs them."""
