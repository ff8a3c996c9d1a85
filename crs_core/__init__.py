"""Data, models, evaluation and inference. Nothing here needs Ray."""
