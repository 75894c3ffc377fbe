"""Hypothesis strategies that draw cases, and the profiles that weight them."""
