import math
from collections import Counter
from dataclasses import replace

import pytest
import torch

from crs_core.click.generator.decoding import decode
from crs_core.click.generator.model import Generator
from crs_core.click.generator.pairs import PairMaker
from crs_core.click.generator.prompts import Pair, Prompt, Slotted
from crs_core.data.records import Conversation, Item, Message, Suggestion
from crs_core.pretrained import load_pretrained
from crs_core.recipes import load_recipe

ITEM = Item("1", "Mr. Big: Part 2", 1999)
PROMPTS = [
    Prompt("something big, please", "recommendation", ITEM),
    Prompt("hi", "question"),
    Prompt("thanks a lot, goodbye", "chit-chat"),
]


def decoded(generator, prompts):
    return list({row: reply for row, reply, _ in decode(generator, prompts)}.values())


def build(*settings, noise=0.3):
    torch.manual_seed(0)
    generator = Generator.pretrained(load_recipe("smoke", settings)).eval()
    with torch.no_grad():
        for parameter in generator.parameters():
            parameter += noise * torch.randn_like(parameter)
    return generator


def test_reply_loss_is_the_log_of_the_candidates_when_all_are_equally_likely():
    generator = build()
    generator.choose_shortlist(Counter(generator.reply_ids(Slotted("ab"))))
    with torch.no_grad():
        generator.decoder.ln_f.weight.zero_()
        generator.decoder.ln_f.bias.zero_()
    losses = generator([Pair(Prompt("hi", "question"), Slotted("ba"))])
    # Four tokens: a space, b, a, and the end. The prompt adds its own, and the slot is one more.
    candidates = len(set(" ab" + "question\nReply:")) + 2
    assert losses.tolist() == pytest.approx([math.log(candidates)] * 4)


def test_it_starts_out_as_plain_gpt2():
    generator = build(noise=0)
    torch.manual_seed(0)
    gpt2 = load_pretrained("tiny", "click", 0.0)[0].eval()
    pair = Pair(PROMPTS[1], Slotted("Well?"))
    reply = generator.reply_ids(pair.reply)
    ids = torch.tensor([generator.prompt_ids(pair.prompt) + reply])
    states = gpt2(ids).last_hidden_state[0, -len(reply) - 1 : -1]
    logits = states @ torch.cat([gpt2.wte.weight, generator.slot_vectors[1:]]).T
    expected = torch.nn.functional.cross_entropy(logits, torch.tensor(reply), reduction="none")
    torch.testing.assert_close(generator([pair]), expected)


@pytest.mark.parametrize("cross_attention", [True, False])
def test_the_conversation_arrives_by_cross_attention_after_the_first_layer(cross_attention):
    generator = build(f"click.cross_attention={cross_attention}")
    first_layer = []
    generator.decoder.h[0].register_forward_hook(lambda _, __, out: first_layer.append(out))
    losses = [generator([Pair(Prompt(c, "question"), Slotted("Well?"))]) for c in ("hi", "bye")]
    assert torch.equal(*first_layer)
    assert torch.equal(*losses) != cross_attention


def test_a_row_has_the_same_loss_in_any_batch():
    generator = build("click.vocabulary=3")
    replies = [Slotted("Try", " now."), Slotted("What for?"), Slotted("Bye")]
    generator.choose_shortlist(Counter(t for r in replies for t in generator.reply_ids(r)))
    pairs = list(map(Pair, PROMPTS, replies))
    alone = torch.cat([generator([pair]) for pair in pairs])
    torch.testing.assert_close(generator(pairs), alone, atol=1e-4, rtol=1e-4)


def test_decoding_in_a_batch_equals_decoding_alone():
    generator = build()
    with torch.no_grad():  # Makes the rows end at different steps.
        generator.decoder.wte.weight[generator.end] *= 3
    replies = decoded(generator, PROMPTS)
    assert replies == [decoded(generator, [prompt])[0] for prompt in PROMPTS]
    assert len({len(reply.before) for reply in replies}) > 1


def test_cached_decoding_writes_what_training_would_score_highest(monkeypatch):
    monkeypatch.setattr("crs_core.click.generator.decoding.NO_REPEAT", 99)
    monkeypatch.setattr("crs_core.click.generator.decoding._reply", lambda _, ids: (ids, True))
    generator = build("click.reply_tokens=12")
    written, prompt = decoded(generator, PROMPTS)[1], generator.prompt_ids(PROMPTS[1])
    ids = generator.embed(torch.tensor([prompt + written]))
    states = generator.decoder(inputs_embeds=ids, use_cache=False, **generator.memory(PROMPTS[1:2]))
    logits = states.last_hidden_state[0, len(prompt) - 1 : -1] @ generator.decoder.wte.weight.T
    assert logits.argmax(1).tolist() == written


def test_only_a_recommendation_holds_the_slot_and_only_once():
    generator = build()
    with torch.no_grad():  # The slot now beats every other token.
        generator.decoder.ln_f.bias[0] = 100
        generator.slot_vectors[1, 0] = 100
    texts = [r.text(ITEM) for r in decoded(generator, PROMPTS)]
    assert [text.count(ITEM.name) for text in texts] == [1, 0, 0]


def test_a_typed_special_token_stays_text():
    generator = build()
    assert generator.end not in generator.prompt_ids(replace(PROMPTS[0], item=Item("1", "</s>")))


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (Slotted(" Try", ". Fun."), "Try Mr. Big: Part 2 (1999). Fun."),
        (Slotted("", "is fun"), "Mr. Big: Part 2 (1999) is fun"),
        (Slotted(' Try "', '"'), 'Try "Mr. Big: Part 2 (1999)"'),
    ],
)
def test_the_slot_becomes_the_exact_name(reply, expected):
    assert reply.text(ITEM) == expected


@pytest.fixture(scope="module")
def maker(dataset):
    return PairMaker(dataset.linker, load_recipe("default").click)


def test_a_chat_teaches_only_sentences_about_the_item(maker):
    text = (
        "Amber Kettle is good. So is Jade Teapot (2008), by Northforge. Or Jade Kettle. It's big."
    )
    messages = (
        Message("user", "I have an Amber Kettle", ("000",)),
        Message("assistant", text, ("000", "008", "006")),
        Message("user", "Thanks", ()),
        Message("assistant", "More?", ()),
    )
    offer, question = maker.from_chats([Conversation("c", messages)])
    assert offer.reply == Slotted("So is", ", by Northforge.")
    assert offer.prompt.text == "recommendation: Jade Teapot (2008)\nmaker: Northforge"
    assert offer.prompt.context == "I have an Amber Kettle"
    assert (question.prompt.text, question.reply) == ("question", Slotted("More?"))


def test_a_rationale_without_the_title_gets_it_in_front(maker):
    suggestions = [
        Suggestion("tea?", "008", 1, "It pours well."),
        Suggestion("tea?", "002", 1, "Amber Teapot!"),
    ]
    assert [e.reply for e in maker.from_rationales(suggestions)] == [
        Slotted("", ": It pours well.")
    ]
