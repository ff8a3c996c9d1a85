"""The generator: GPT-2 that cross-attends to the conversation."""
