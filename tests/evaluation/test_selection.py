from crs_core.data.records import Conversation, Message
from crs_core.evaluation.cases import scored_turns
from crs_core.evaluation.selection import Choice, selection_scores
from crs_core.grounding.exchanges import ExchangeReader


def choice(linker, question, knowledge, gold, chosen):
    reply = Message("assistant", "Well.", (), tuple(knowledge), gold)
    chat = Conversation("c", (Message("user", question, ()), reply))
    (turn,), (exchange,) = scored_turns([chat], linker), ExchangeReader(linker)(chat)
    pool = {piece.text: piece for piece in exchange.situation.pool}
    return Choice(turn, exchange.situation, [pool[text] for text in chosen])


def test_a_turn_of_several_messages_joins_their_pools(dataset):
    messages = (
        Message("user", "Hi", (), ("unseen",), (0,)),
        Message("assistant", "One.", (), ("a", "b"), (1,)),
        Message("assistant", "Two.", ()),
        Message("assistant", "Three.", (), ("c", "d", "e"), (0, 2)),
    )
    (turn,) = scored_turns([Conversation("c", messages)], dataset.linker)
    assert (turn.knowledge, turn.gold) == (("a", "b", "c", "d", "e"), (1, 2, 4))


def test_selection_equals_the_values_worked_out(dataset):
    pool = ["owls hoot", "bees hum", "cats purr", "dogs bark"]
    cases = [
        ("bees", pool, (1,), ["owls hoot", "bees hum"]),
        ("bees", pool, (2, 3), ["dogs bark"]),
        ("bees", pool, (0,), ["cats purr", "dogs bark", "owls hoot"]),  # The third is one too many.
        ("cats", pool[2:3], (0,), []),
        ("bees", pool, (), ["bees hum"]),
    ]
    assert selection_scores([choice(dataset.linker, *case) for case in cases], picks=2) == {
        "turns": 4,
        "picks": 2,
        "first": 25,
        "any": 50,
        "baselines": {
            "random": {"first": 50, "any": round(100 * (1 / 2 + 5 / 6 + 1 / 2 + 1) / 4, 2)},
            "tfidf": {"first": 50, "any": 75},
        },
    }


def test_a_copy_of_the_gold_piece_is_the_gold_piece(dataset):
    knowledge = ["bees hum", "", "owls hoot", "bees  hum"]
    scores = selection_scores([choice(dataset.linker, "owls", knowledge, (3,), ["bees hum"])], 1)
    assert (scores["first"], scores["baselines"]["random"]["first"]) == (100, 50)


def test_without_gold_there_is_no_section(dataset):
    assert selection_scores([choice(dataset.linker, "owls", ["owls hoot", ""], (1,), [])], 1) == {}
