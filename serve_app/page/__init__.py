"""The chat page at `/`, and the prompts that it starts with."""
