"""The folder that training writes and inference reads."""
