"""Knoformer: it chooses knowledge, and replies from it."""
