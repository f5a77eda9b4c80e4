"""What the methods share: each text analysed once, and pairs that are row numbers into them."""
