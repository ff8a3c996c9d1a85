import pytest

from crs_core.data.records import Catalog, Item, Message
from crs_core.understanding.linker import Linker, Usage
from crs_core.understanding.restarts import last_restart
from crs_core.understanding.stance import disliked_items, read_stances
from crs_core.understanding.turns import link_messages

TITLES = ["Alpha", "Bravo", "Delta", "I Hate Mondays"]
LINKER = Linker(Catalog(tuple(Item(title[0], title) for title in TITLES)), Usage())
SIGNS = {"liked": "+", "disliked": "-", "neutral": "0"}


def stances(*texts):
    """The turns alternate, and the last is the user's."""
    roles = ["assistant", "user"] * len(texts)
    messages = list(map(Message, roles[len(roles) - len(texts) :], texts))
    return read_stances(messages, link_messages(messages, LINKER))


def signs(*texts):
    return " ".join(f"{item}{SIGNS[s]}" for said in stances(*texts) for item, s in said.items())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("loved alpha, hated bravo", "A+ B-"),
        ("hated alpha loved bravo", "A- B+"),
        ("I loved Alpha. Nothing like Bravo, please.", "A+ B-"),
        ("I didn’t really like Alpha, Bravo or Delta", "A- B- D-"),
        ("I hated Alpha, Unknown Title, and Bravo", "A- B-"),
        ("I hated Alpha, Bravo was great", "A- B+"),
        ("Alpha was awful but Bravo is a masterpiece", "A- B+"),
        ("I don't like ones like Alpha", "A-"),
        ("More like Alpha, less like Bravo", "A+ B-"),
        ("Alpha (hated it), Bravo", "A- B+"),
        ("I watched Alpha. Didn't care for it.", "A-"),
        ("Alpha just wasn't my thing", "A-"),
        ("I don't want to see Alpha again", "A-"),
        ("Liked:\n- Alpha\n\nCouldn't stand:\n- Bravo\n- Unknown\n- Delta", "A+ B- D-"),
        ("I haven't seen Alpha, and I've already seen Bravo", "A0 B0"),
        ("I've seen Alpha but not Bravo", "A0 B0"),
        ("I saw Alpha and hated it", "A-"),
        ("I saw Alpha and hated Bravo", "A0 B-"),
        ("Who directed Alpha?", "A0"),
        ("I didn't hate Alpha", "A0"),
        ("Nothing beats Alpha. I can't get enough of Bravo", "A+ B+"),
        ("No, Alpha is more my style", "A+"),
        ("I Hate Mondays and Alpha", "I+ A+"),
        ("§ ¤ İİİ not Alpha", "A-"),
        ("I didn't enjoy [Alpha](http://a.test/1) or [Bravo](http://a.test/2)", "A- B-"),
        ("I hated Unknown Title and Bravo", "B-"),
        ("I didn't think Alpha was very good", "A-"),
        ("I've seen Alpha and Bravo. Hated them.", "A- B-"),
        ("I've seen Alpha and Bravo. It was dull.", "A0 B-"),
        ("I liked them all except Alpha", "A-"),
        ("Liked: Alpha. Hated: Bravo", "A+ B-"),
        ("Alpha: 3/10\nBravo: 9/10", "A- B+"),
        ("I hate:\n* Alpha\n* gore\n\nExamples\n\nBravo", "A- B+"),
        ("Didn't like:\nAlpha\nUnknown\nBravo\nFavourites\nDelta", "A- B- D+"),
        ("Hated Alpha :/", "A-"),
        # Refusals, and titles that are only set aside
        ("anything but Alpha", "A-"),
        ("nothing as gory as Alpha", "A-"),
        ("Not Alpha or Bravo, I've seen those", "A0 B0"),
        ("Not Alpha, I saw it and hated it", "A-"),
        ("Not Alpha or Bravo. Not Delta or Alpha. Not Bravo or Delta.", "A0 B0 D0"),
        ("I'm not talking about Alpha", "A0"),
        ("No need to mention Alpha", "A0"),
        # Negative words that are about something else
        ("I don't know anything like Alpha", "A0"),
        ("I've found nothing like Alpha", "A+"),
        ("One with no dialogue like Alpha", "A+"),
        ("Something like Alpha, but not funny", "A+"),
        ("Ones like Alpha that are not good for kids", "A+"),
        ("Alpha never gets boring", "A0"),
        ("I expected Alpha to be awful", "A+"),
        ("I loved Alpha, but it was too long", "A+"),
        ("Alpha is dumb but I love it", "A+"),
        ("The ending of Alpha was bad", "A+"),
        ("Who doesn't love Alpha", "A0"),
    ],
)
def test_a_message(text, expected):
    assert signs(text) == expected


@pytest.mark.parametrize(
    ("offer", "answer", "expected"),
    [
        ("Try Alpha.", "no", "A-"),
        ("Would you like Alpha?", "Nah, something else", "A-"),
        ("Try Alpha.", "seen it, didn't like it", "A-"),
        ("Try Alpha.", "That one was too scary for me", "A-"),
        ("Try Alpha.", "I hated that one but loved Bravo", "A- B+"),
        ("Try Alpha.", "Yes, I loved it!", "A+"),
        ("Try Alpha.", "seen it", "A0"),
        ("Have you seen Alpha?", "No", "A0"),
        ("Try Alpha.", "No, I haven't seen it", "A0"),
        ("Try Alpha.", "I don't like long ones", "A0"),
        ("Try Alpha.", "No. Who wrote it?", "A0"),
        ("Try Alpha.", "No. Anything else?", "A-"),
        ("Try Alpha.", "meh", "A-"),
        ("Try Alpha.", "not a fan", "A-"),
        ("Try Alpha.", "that one bored me", "A-"),
        ("Try Alpha.", "seen it, it was awful", "A-"),
        ("Try Alpha.", "anything but that", "A-"),
        ("Try Alpha.", "I thought I'd hate it but it was great", "A+"),
        ("Try Alpha.", "not bad", "A0"),
        ("Try Alpha.", "was it too scary?", "A0"),
        ("Try Alpha.", "Great, thanks", "A0"),
        ("Have you seen Alpha?", "Not that one", "A0"),
        ("Try Alpha or Bravo.", "I didn't like either of them", "A- B-"),
    ],
)
def test_an_answer_to_an_offer(offer, answer, expected):
    assert signs(offer, answer) == expected


def test_a_no_spares_the_reason_for_the_offer():
    assert disliked_items(stances("I love Bravo", "As you liked Bravo, try Alpha.", "No")) == {"A"}


def test_no_thanks_to_a_later_question_is_no_dislike():
    assert signs("Try Alpha.", "I will", "Anything else?", "No thanks") == "A0"


def test_the_last_word_stands():
    assert disliked_items(stances("Not Alpha or Bravo", "OK", "Actually I like Alpha")) == {"B"}


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Start over", [""]),
        ("Hm. OK, let's start again: a kettle", ["a kettle"]),
        ("forget everything I said and find a lamp", ["and find a lamp"]),
        ("One about people who start over", None),
        ("Don't start over", None),
    ],
)
def test_starting_over(text, left):
    messages = [Message("user", "Hi"), Message("assistant", "Start over?"), Message("user", text)]
    restart = last_restart(messages)
    assert (restart and [message.content for message in restart.messages(messages)]) == left
