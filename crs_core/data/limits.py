"""The largest inputs that `crs prepare` takes. It holds them all in memory."""

FILE_BYTES = 1 << 30  # after decompression
ROWS = 10_000_000
ITEMS = 1_000_000
CELL_CHARACTERS = 100_000
POOL_PIECES = 5_000  # distinct pieces of knowledge for one message
DIALOGUE_CHARACTERS = 1 << 24  # one entry of a file that is streamed
NAME_CHARACTERS = 1_000  # an id, a title or an attribute value
