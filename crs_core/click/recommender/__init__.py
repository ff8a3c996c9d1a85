"""The recommender: a text encoder, a graph encoder, and the preference that joins them."""
