"""The largest inputs that `crs prepare` takes. It holds them all in memory."""

from typing import NamedTuple

from crs_core.errors import UserError


class Limit(NamedTuple):
    most: int
    things: str

    def check(self, holder: str, count: int) -> None:
        if count > self.most:
            raise UserError(
                f"{holder}: there are {count:,} {self.things}, and the limit is {self.most:,}. "
                "Leave some out."
            )


ITEMS = Limit(1_000_000, "items")
MESSAGES = Limit(10_000_000, "messages")  # in all chats and explanations
ROWS = Limit(10_000_000, "rows")  # in one file of requests or triples
FILE_BYTES = 1 << 30  # after decompression
CELL_CHARACTERS = 100_000
POOL_PIECES = 5_000  # distinct pieces of knowledge for one message
DIALOGUE_CHARACTERS = 1 << 24  # one entry of a file that is streamed
NAME_CHARACTERS = 1_000  # an id, a title or an attribute value
