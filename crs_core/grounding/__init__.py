"""What a reply may rest on, and the check that it does. Both generators share it."""
