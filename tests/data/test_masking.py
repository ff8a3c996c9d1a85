"""What customers wrote about themselves reaches no dataset, and numbers about items survive."""

import pyarrow.parquet as pq
import pytest

from crs_core.click.generator.pairs import PairMaker
from crs_core.data.masking import MASK, Masker
from crs_core.data.records import Catalog, Item
from crs_core.data.report import Section
from crs_core.grounding.records import UNSPELT
from crs_core.knoformer.mixture import Mixer
from crs_core.recipes.options import ClickOptions, Recipe

CATALOG = Catalog(
    (
        Item("1", "867-5309", attributes={"code": ("9780306406157",)}),
        Item("2", "300", attributes={"code": ("help@shop.example",)}),
    ),
    ("code",),
)


def masked(text):
    return Masker(CATALOG).text(text, Section(), "here")


def chat(id, asked, answered, **more):
    reply = {"role": "assistant", "content": answered, **more}
    return {"id": id, "messages": [{"role": "user", "content": asked}, reply]}


@pytest.mark.parametrize(
    "private",
    [
        "ann.o'neil+shop@mail.example.co.uk",
        "JOSÉ_1@EXAMPLE.COM",
        "555-0142",
        "555-2012",
        "(415) 555-0142",
        "415.555.0142",
        "415 555 1999",
        "+1 (415) 555-1000",
        "+44 (0)20 1946 2018",
        "06 12 34 56 78",
        "06.12.34.56.78",
        "612 345 678",
        "030/1234567",
        "０３－１２３４－５６７８",
        "8005551000",
        "4111 1111 1111 1111",
        "4000-0000-0000-0000",
        "078-05-1120",
        "1234567",
    ],
)
def test_private_details_are_masked_whole(private):
    assert masked(f"Use {private}. Or {private}, ok") == f"Use {MASK}. Or {MASK}, ok"


@pytest.mark.parametrize(
    "text",
    [
        "from 1990-1999, 1990 – 1999, 2019/2020 or 1984 1985 1986",
        "on 2024-05-01 10:30, 01/05/2024, 1.5.2024, 12/25/23 10:30 or 05/2023-06/2024",
        "$1234567, 1 234 567 €, 1,299,000.50, 12999.50, 19.99 - 29.99 or $1525-2025",
        "1500000 copies, 2.000.000 fans, 500-1000 pages, 999-1499 or 20,000 Leagues",
        "2001 (1968), THX 1138 (1971), 1984 1984, 300 2006, Rocky 1 2 3 4 5 6 7, 8/10 1999",
        "867-5309 (1981), 8675309 1981, 978-0-306-40615-7, Help@shop.example",
        "two @ 5.99, @12345 and me@home",
    ],
)
def test_years_dates_prices_and_the_catalogue_survive(text):
    assert masked(text) == text


def test_text_around_a_detail_stays():
    assert masked("请写信给li@example.cn谢谢") == f"请写信给{MASK}谢谢"
    assert masked("order AB12345678x") == f"order AB{MASK}x"


def test_no_input_brings_a_private_detail_or_column_into_the_dataset(write, prepared):
    said = "Write to zed@planted.example or 415-555-0142"
    pool = ["Call 415-555-0142", "Call 415-555-0143", "Owls hunt."]
    talk = chat("zed@planted.example", said, said, knowledge=pool, gold=2, agent="SECRET")
    dataset, report = prepared(
        chats=[write("c/train.jsonl", [talk | {"note": "SECRET"}]).removesuffix("train.jsonl")],
        explanations=[write("e.csv", f"conversation_id,role,content,x\n1,user,{said},SECRET")],
        requests=[write("r.csv", f"request,item,rationale,x\n{said},007,{said},SECRET")],
        graph=write("g.csv", "head,relation,tail,x\n007,by,Scott,SECRET"),
    )
    stored = [
        str(pq.read_table(file).to_pylist()) if file.suffix == ".parquet" else file.read_text()
        for file in dataset.folder.iterdir()
    ]
    assert "".join(stored).count(f"Write to {MASK} or {MASK}") == 5
    for private in ("planted", "555-01", "secret"):
        assert private not in "".join([*stored, report]).lower()
    reply = dataset.chats("train")[0].messages[1]
    assert (reply.knowledge, reply.gold) == ((f"Call {MASK}", "Owls hunt."), (1,))
    assert 'Masked, e-mail addresses: 2, such as in conversation "masked"' in report
    assert "Masked, phone numbers and long digit strings: 4," in report


def test_generators_learn_no_sentence_with_a_mask(write, prepared):
    chats = [chat("a", "Hi", "Hello there. Call 415-555-0142 now."), chat("b", "Yo", "Good day.")]
    folder = write("c/train.jsonl", chats).removesuffix("train.jsonl")
    dataset, _ = prepared(catalog=None, chats=[folder])
    assert [exchange.reply for exchange in Mixer(dataset, Recipe()).training()] == ["Good day."]
    pairs = PairMaker(dataset.linker, ClickOptions()).from_chats(dataset.chats("train"))
    assert [pair.reply.before for pair in pairs] == ["Hello there.", "Good day."]
    # The check fails every sentence with this, which also keeps it from the catalogue's mixture.
    assert MASK == UNSPELT
