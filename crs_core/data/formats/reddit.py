"""`dialogues.csv` of Penha and Hauff (2020), whose responses are linked as rationales."""

from collections import Counter
from pathlib import Path

from crs_core.data.reading import Reading, Request
from crs_core.data.tables import read_table

_COLUMNS = ("query", "relevant_response", "relevance_score")


def read_requests(path: Path, reading: Reading) -> list[Request]:
    table = read_table(path, [*_COLUMNS, "subreddit"], reading)
    table.require(*_COLUMNS)
    requests, forums = [], Counter[str]()
    for row in table.rows:
        text = row.text("query").replace("[UTTERANCE_SEP]", "\n\n")
        score = row.number("relevance_score")
        requests.append(Request(text, "", score, row.text("relevant_response"), row.place))
        forums[row.name("subreddit") or "none"] += 1
    shares = ", ".join(f"{forum} {count:,}" for forum, count in forums.most_common(10))
    reading.section.lines.append(f"Rows by subreddit: {shares}")
    return requests
