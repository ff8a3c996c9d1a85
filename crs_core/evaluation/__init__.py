"""Scores of a bundle on a dataset."""
