"""What a conversation's text refers to."""
