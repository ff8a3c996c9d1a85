"""One HTML page with a bundle's scores, plots and examples."""
