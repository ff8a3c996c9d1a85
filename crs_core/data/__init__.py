"""Users' files in, a Parquet dataset out."""
