"""The largest inputs that `crs prepare` takes. It holds them all in memory."""

FILE_BYTES = 1 << 30  # after decompression
ROWS = 10_000_000
ITEMS = 1_000_000
CELL_CHARACTERS = 100_000
NAME_CHARACTERS = 1_000  # an id, a title or an attribute value
