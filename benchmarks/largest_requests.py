"""How long the largest requests within the limits hold each model, in CPU seconds of one thread.

python benchmarks/largest_requests.py BUNDLE
"""

import argparse
import random
import time
from collections.abc import Callable

import torch

import crs_core
from crs_core.data.facts import item_text
from crs_core.inference import schema


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle")
    pipeline, draw = crs_core.load(parser.parse_args().bundle), random.Random(0)
    items = pipeline.bundle.catalog.items
    torch.set_num_threads(1)

    def text(size: int, part: Callable = item_text) -> str:
        made = ""
        while len(made) < size:
            made += f"I loved {part(draw.choice(items))} "
        return made[:size]

    def talk(count: int, part: Callable = item_text) -> list[dict[str, str]]:
        size = schema.MAX_CONVERSATION_CHARACTERS // count
        roles = (("assistant", "user")[n % 2] for n in range(count, 0, -1))
        return [{"role": role, "content": text(size, part)} for role in roles]

    pool = [text(1_000) for _ in range(schema.MAX_KNOWLEDGE)]
    requests = {
        "One short message": (f"I loved {items[0].name}", []),
        "1,000 messages": (talk(schema.MAX_MESSAGES), []),
        "100 messages": (talk(100), []),
        "5 messages of titles": (talk(5, lambda item: f"{item.title},"), []),
        "A pool of 1,000 long sentences": ("What do you know?", pool),
    }
    pipeline.chat(text(200))  # Loads the models.
    print("request | items | first sentence | whole reply")
    for name, (messages, knowledge) in requests.items():
        start = time.process_time()
        times = [time.process_time() for _ in pipeline.stream(messages, knowledge=knowledge)]
        print(name, *(f"{times[n] - start:.2f}" for n in (0, 1, -1)), sep=" | ")


if __name__ == "__main__":
    main()
