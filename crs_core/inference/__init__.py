"""The one path from a conversation to an answer."""
