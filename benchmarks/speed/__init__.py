"""`make bench`: the product beside a stock implementation."""
