"""What a cluster has, and what its nodes can reach."""
