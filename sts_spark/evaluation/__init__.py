"""Correlations with gold scores, their intervals, and the reports made of them."""
