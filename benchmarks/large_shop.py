"""Writes a generated shop, catalog.csv and chats.csv, for measuring time and memory at scale.

    python benchmarks/large_shop.py --out shop
    crs prepare --catalog shop/catalog.csv --attributes category,maker,people,price \
        --chats shop/chats.csv --out data/shop

Most words are invented, and all are drawn by Zipf's law. The items of a chat tend to share a
maker or a category, so there is something to learn, but scores on it say nothing about real chats.
"""

import argparse
import csv
import random
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, product
from pathlib import Path
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Item = dict[str, Any]

COMMON = (
    "the a and to of it that is you in for was with but not have this like one really good so very "
    "what about more some just all new my they we are out if time would think know well great old "
    "people first last long little other still never always again home day night world life love "
    "light dark house water fire road city game story family friend year work play find look open "
    "small big best next same right left high low red blue green black white cold warm fast slow"
)
OPENINGS = ("Hi, I am looking for", "Can you suggest", "I would like", "Do you have any")
LIKES = ("I really liked {}", "I loved {}", "I have {} and it is great", "Something like {}")
OFFERS = ("You might enjoy {}", "How about {}", "I recommend {}", "Have you tried {}")
CATEGORIES = 30


class Zipf(Generic[T]):
    """Draws the value of rank r with a weight of 1 / (r + offset)."""

    def __init__(self, values: Sequence[T], chance: random.Random, offset: int = 3) -> None:
        self.values, self.chance = values, chance
        self.bounds = list(accumulate(1 / (rank + offset) for rank in range(len(values))))

    def one(self) -> T:
        return self.values[bisect(self.bounds, self.chance.random() * self.bounds[-1])]

    def some(self, least: int, most: int) -> list[T]:
        count = self.chance.randint(least, most)
        return self.chance.choices(self.values, cum_weights=self.bounds, k=count)


class Shop:
    def __init__(self, size: int, seed: int) -> None:
        self.chance = chance = random.Random(seed)
        syllables = ["".join(pair) for pair in product("bcdfghjklmnprstvwz", "aeiou")]
        drawn = (
            "".join(chance.choices(syllables, k=chance.randint(2, 3))) + chance.choice("lnrst")
            for _ in range(120_000)
        )
        invented = list(dict.fromkeys(drawn))
        names = [word.title() for word in invented[60_000:]]
        self.prose = Zipf([*COMMON.split(), *invented[:20_000]], chance)
        self.title_words = Zipf([*COMMON.split(), *invented[:60_000]], chance, offset=100)
        self.categories = Zipf(invented[-CATEGORIES:], chance)
        first_names = Zipf(names[:2_000], chance)
        people = [f"{first_names.one()} {chance.choice(names)}" for _ in range(size // 2 + 1)]
        self.people = Zipf(people, chance, offset=30)
        makers = [" ".join(chance.sample(names, 2)) for _ in range(size // 4 + 1)]
        self.makers = Zipf(makers, chance, offset=30)

        self.items: list[Item] = []
        while len(self.items) < size:
            self.items += self._series()
        del self.items[size:]
        chance.shuffle(self.items)
        groups = defaultdict(list)
        for rank, item in enumerate(self.items):
            item["popularity"] = round(size * 10 * chance.uniform(0.5, 2) / (rank + 10))
            for value in (item["maker"], *item["category"].split("|")):
                groups[value].append(item)
        self.popular = Zipf(self.items, chance, offset=10)
        self.groups = {value: Zipf(items, chance) for value, items in groups.items()}

    def _series(self) -> Iterator[Item]:
        """Mostly one item, and sometimes several whose titles start alike."""
        chance = self.chance
        stem = self._title(1, 1) if chance.random() < 0.08 else self._title(2, 4)
        maker, category = self.makers.one(), "|".join(dict.fromkeys(self.categories.some(1, 3)))
        for number in range(1, chance.randint(2, 5) + 1 if chance.random() < 0.06 else 2):
            sequel = chance.choice([f"{stem} {number}", f"{stem}: {self._title(1, 3)}"])
            yield {
                "id": f"{len(self.items):07d}",
                "title": stem if number == 1 else sequel,
                "year": 2025 - int(chance.expovariate(1 / 12)) % 100,
                "description": f"{self._words(10, 16)}. {self._words(9, 15)}.",
                "category": category,
                "maker": maker,
                "people": "|".join(dict.fromkeys(self.people.some(1, 4))),
                "price": f"{int(chance.lognormvariate(3, 0.8))}.99",
            }

    def _title(self, least: int, most: int) -> str:
        article = "The " * (self.chance.random() < 0.2)
        return article + " ".join(self.title_words.some(least, most)).title()

    def _words(self, least: int, most: int) -> str:
        return " ".join(self.prose.some(least, most)).capitalize()

    def _typed(self, item: Item) -> str:
        """As written, with its year, or in lower case."""
        title = item["title"]
        return self.chance.choice([title, title, f"{title} ({item['year']})", title.lower()])

    def chat(self) -> Iterator[tuple[str, str]]:
        chance = self.chance
        liked = self.popular.one()
        category = chance.choice(liked["category"].split("|"))
        yield "user", f"{chance.choice(OPENINGS)} {category} things. {self._words(3, 9)}."
        yield "assistant", f"{self._words(8, 14)}?"
        yield "user", f"{chance.choice(LIKES).format(self._typed(liked))}. {self._words(3, 9)}."
        for _ in range(chance.randint(2, 4)):
            sources = [self.groups[liked["maker"]], self.groups[category], self.popular]
            item = chance.choices(sources, [4, 5, 1])[0].one()
            item = self.groups[category].one() if item is liked else item
            offer = chance.choice(OFFERS).format(self._typed(item))
            reason = chance.choice([f"It is by {item['maker']}", self._words(4, 10)])
            yield "assistant", f"{offer}. {reason}."
            yield "user", f"{self._words(6, 18)}."
        yield "assistant", f"{self._words(6, 14)}!"


def write(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--chats", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    shop = Shop(options.items, options.seed)
    options.out.mkdir(parents=True, exist_ok=True)
    items = sorted(shop.items, key=lambda item: item["id"])
    write(options.out / "catalog.csv", items[0], (item.values() for item in items))
    messages = ((chat, *message) for chat in range(options.chats) for message in shop.chat())
    write(options.out / "chats.csv", ("conversation_id", "role", "content"), messages)


if __name__ == "__main__":
    main()
