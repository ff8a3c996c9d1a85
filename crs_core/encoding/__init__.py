"""The text encoder, which both papers use."""
