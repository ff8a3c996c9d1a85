"""Practice data, made from the catalogue alone."""
