"""The command line, and everything that runs on Ray but serving."""
