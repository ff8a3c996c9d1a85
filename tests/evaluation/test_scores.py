import crs_core
from crs_core.data.records import Conversation, Message
from crs_core.evaluation.baselines import baselines
from crs_core.evaluation.cases import PROTOCOLS, scored_turns
from crs_core.evaluation.recall import protocol_scores
from crs_core.evaluation.scores import examine_bundle
from crs_core.recipes import load_recipe
from tests.toy import train_here


def chat(*lines):
    """From lines such as "a 001 002": the assistant names two items."""
    roles = {"u": "user", "a": "assistant"}
    messages = (Message(roles[line[0]], "text", tuple(line.split()[1:])) for line in lines)
    return Conversation("c", tuple(messages))


CHATS = [
    chat("a 000", "u", "a 001"),
    chat("u", "a 002", "a 003 002", "u 004", "a 004 005", "u", "a"),
]


def test_the_protocols_pick_their_cases(dataset):
    turns = list(scored_turns(CHATS, dataset.linker))
    assert {p.name: [item for turn in turns for item in p.targets(turn)] for p in PROTOCOLS} == {
        "standard": ["001", "002", "003", "004", "005"],
        "no_mention": ["002", "003"],
        "new": ["001", "002", "003", "005"],
    }
    assert [len(turn.earlier) for turn in turns] == [2, 1, 4, 6]
    assert [turn.kind for turn in turns] == ["recommendation"] * 3 + ["chit-chat"]


def test_recall_equals_the_count(dataset):
    turns = list(scored_turns(CHATS, dataset.linker))
    rankings = [["000", "001"], ["003"], ["004", "002", "005"], ["000"]]
    standard, _, new = (protocol_scores(p, turns, rankings, items=12) for p in PROTOCOLS)
    assert [standard[key] for key in ("cases", "recall@1", "recall@10")] == [5, 40, 80]
    assert [new[key] for key in ("cases", "recall@1", "recall@10")] == [4, 75, 75]
    assert (standard["diversity"], standard["coverage"]) == (60, 50)
    # A resample holds the first conversation twice (0 of 2), or the second (4 of 8), or both.
    assert standard["intervals"]["recall@1"] == [0, 50]


def test_the_baselines_count_the_training_chats(dataset):
    training = [chat("u 001", "a 007"), chat("u", "a 007"), chat("u 002", "a 009")]
    rank = baselines(training, dataset.catalog)
    assert rank["popularity"](["002"], 2) == ["007", "009"]
    assert rank["repeat"](["002"], 2) == ["002", "007"]
    assert rank["co-occurrence"](["002"], 2) == ["009", "007"]


def test_evaluation_agrees_with_asking_turn_by_turn(dataset, tmp_path):
    halfway = ["recommender.lr=0.01", "recommender.min_steps=50", "recommender.max_steps=50"]
    bundle = train_here(load_recipe("smoke", halfway), dataset, tmp_path)
    pipeline, hits = crs_core.load(bundle), []
    for conversation in dataset.chats("test"):
        said = [{"role": m.role, "content": m.content} for m in conversation.messages]
        for n, message in enumerate(conversation.messages):
            if message.role == "assistant" and message.items:
                hits.append(pipeline.recommend(said[:n]).items[0].id == message.items[0])
    scores = examine_bundle(pipeline, dataset, "test", replies=5).scores
    assert any(hits) and not all(hits)
    assert scores["recommendation"]["new"]["cases"] == len(hits)
    assert scores["recommendation"]["new"]["recall@1"] == round(100 * sum(hits) / len(hits), 2)
    assert scores["generation"]["replies"] == 5
