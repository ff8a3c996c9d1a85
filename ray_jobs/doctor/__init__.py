"""`crs doctor`: whether this machine or cluster can train."""
