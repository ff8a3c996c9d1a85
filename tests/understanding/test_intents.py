import pytest

from crs_core.understanding.closings import closing
from crs_core.understanding.intents import asked_about, plain_type
from crs_core.understanding.turns import Turn

OFFERED = [
    Turn("user", "I liked Alpha", ("a",)),
    Turn("assistant", "Try Beta, like Alpha", ("b", "a")),
]


@pytest.mark.parametrize(
    "text",
    [
        "Who directed it?",
        "who wrote it",
        "Sounds good, what's it about?",
        "Who is the author?",
        "How much does that one cost?",
        "Is it any good?",
        "Is it easy to look after?",
        "Tell me more",
        "Why?",
        "Can you tell me something about it?",
        "Is there anything scary in it?",
        "Where can I watch it?",
        "I want to know who directed it",
        "Who else is in it?",
        "Why do you recommend that?",
        "why do you think id like it",
        "how come",
        "what year",
    ],
)
def test_a_question_is_about_the_item_last_offered(text):
    turns = [*OFFERED, Turn("user", text)]
    assert (asked_about(turns), plain_type(turns, False)) == ("b", "chit-chat")
    assert asked_about(turns[-1:]) is None


@pytest.mark.parametrize(
    ("turn", "about", "kind"),
    [
        (Turn("user", "Who made Another Alpha?", ("a",), (), "Who made it?"), "a", "chit-chat"),
        (Turn("user", "I loved Alpha, which was scary.", ("a",)), None, None),
        (Turn("user", "How about a comedy that is short?", values=("comedy",)), None, None),
        (Turn("user", "Where can I find something like it?"), None, "recommendation"),
        (Turn("user", "What is like Alpha?", ("a",)), None, None),
        (Turn("user", "What about a comedy?", values=("comedy",)), None, None),
        (Turn("user", "Seen it. Anything else?"), None, "recommendation"),
        (Turn("user", "Is there something like it?"), None, "recommendation"),
        (Turn("user", "Thanks for the good suggestions, bye"), None, "chit-chat"),
        (Turn("user", "How are you?"), None, None),
        (Turn("assistant", "Who directed it?"), None, None),
    ],
)
def test_other_turns(turn, about, kind):
    assert (asked_about([*OFFERED, turn]), plain_type([*OFFERED, turn], False)) == (about, kind)


def test_a_first_message_with_substance_is_a_request():
    assert (
        plain_type([Turn("user", "Hello there, how are you doing tonight?")], False) == "question"
    )
    assert plain_type([Turn("user", "Loved Alpha", ("a",))], False) == "recommendation"
    assert plain_type([Turn("user", "Slow films about grief")], False) == "recommendation"


@pytest.mark.parametrize("text", ["Do you ship to Canada?", "Can I pay after delivery?"])
def test_a_question_that_comes_with_knowledge_is_answered(text):
    turns = [Turn("user", text)]
    assert plain_type([Turn("user", "What do you recommend?")], True) == "recommendation"
    assert plain_type(turns, True) == "chit-chat" != plain_type(turns, False)


@pytest.mark.parametrize(
    "text", ["Yes", "no thanks", "Seen it.", "something else", "next!", "thanks, seen it", "meh"]
)
def test_a_short_answer_to_an_offer_moves_on(text):
    assert plain_type([*OFFERED, Turn("user", text)], False) == "recommendation"


@pytest.mark.parametrize("text", ["Hi", "hiii!", "hi there", "Hiya", "hey", "Hello"])
def test_a_greeting_gets_a_question_whatever_the_model_thinks(text):
    assert plain_type([Turn("user", text)], False) == "question"


def test_an_offer_can_be_turned_down_after_a_question_about_it():
    asked = [*OFFERED, Turn("user", "Who made it?"), Turn("assistant", "Somebody did.")]
    kinds = [plain_type([*asked, Turn("user", t)], False) for t in ("seen it", "not for me", "no")]
    assert kinds == ["recommendation", "recommendation", None]


@pytest.mark.parametrize("text", ["Hmm", "I haven't seen it", "Have you seen it?"])
def test_other_answers_are_left_to_the_model(text):
    assert plain_type([*OFFERED, Turn("user", text)], False) is None


@pytest.mark.parametrize(
    "text",
    [
        "Sounds great, I'll watch that",
        "ok cool ill check it out",
        "that's exactly what I was looking for",
        "sure why not",
        "thanks for the suggestion",
        "no thanks thats all",
        "seen it, bye",
    ],
)
def test_an_acceptance_or_a_closing_gets_no_other_offer(text):
    assert plain_type([*OFFERED, Turn("user", text)], False) == "chit-chat"


@pytest.mark.parametrize(
    ("asked", "text", "wished", "expected"),
    [
        ("Try Beta", "sounds good, got another", False, None),
        ("Try Beta", "one more before I say bye", False, None),
        ("Try Beta", "a comedy, thanks", True, None),
        ("Try Beta", "sounds good, I love comedies", True, "acceptance"),
        ("Try Beta. Want another?", "sounds good", False, None),
        ("Try Beta. Want another?", "yes, thanks", False, None),
        ("Try Beta. Want another?", "no thanks", False, "thanks"),
    ],
)
def test_what_only_looks_like_a_closing(asked, text, wished, expected):
    assert closing([Turn("assistant", asked, ("b",)), Turn("user", text)], wished) == expected


def test_a_question_is_about_the_new_item_of_an_offer():
    offer = Turn("assistant", "As you liked Alpha, try Beta", ("a", "b"))
    assert asked_about([OFFERED[0], offer, Turn("user", "Why?")]) == "b"


def test_a_wish_or_a_first_request_after_a_greeting_gets_a_recommendation():
    greeted = [Turn("user", "Hi"), Turn("assistant", "What do you like?")]
    assert plain_type([*greeted, Turn("user", "Alpha", ("a",))], False) == "recommendation"
    assert plain_type([*OFFERED, Turn("user", "The 90s")], False, wished=True) == "recommendation"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("zombies", "recommendation"),
        ("romcom pls", "recommendation"),
        ("nvm forget that, kids movie", "recommendation"),
        ("haha nice", None),
        ("great film", None),
        ("I cried, twice", None),
    ],
)
def test_a_bare_phrase_after_an_offer_asks_for_another(text, kind):
    assert plain_type([*OFFERED, Turn("user", text)], False) == kind
