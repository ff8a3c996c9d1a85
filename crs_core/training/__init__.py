"""What the training loop needs from a stage."""
