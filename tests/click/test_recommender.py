import math
from dataclasses import replace

import pytest
import torch
from torch_geometric.nn import RGCNConv

from crs_core.click.recommender.dialogues import Dialogue, collate
from crs_core.click.recommender.edges import build_graph
from crs_core.click.recommender.graph import SortedRGCN
from crs_core.click.recommender.lessons import Lesson
from crs_core.click.recommender.nodes import NodeIndex
from crs_core.click.stages import ContrastiveStage, RecommenderStage
from crs_core.click.stages.contrastive import Request
from crs_core.data.dataset import Dataset
from crs_core.data.records import Conversation, Message, Triple
from crs_core.encoding.text import TextEncoder
from crs_core.places import Place
from crs_core.recipes import load_recipe
from crs_core.recipes.options import GraphOptions
from crs_core.training.stage import Opening, Peers
from crs_core.understanding.turns import Turn, turn_types
from tests.toy import PAPER_SHAPE

TURNS = [
    Turn("user", "hello there"),
    Turn("assistant", "try this?", ("003",)),
    Turn("user", "I have this other one", ("004",), ("northforge",)),
    Turn("assistant", "then these", ("005", "003")),
    Turn("user", "thanks"),
    Turn("assistant", "bye"),
]


def build(dataset, *settings, kind=RecommenderStage):
    torch.manual_seed(0)
    stage = kind(load_recipe("smoke", settings), dataset, Peers())
    stage.start(Opening(list, list, {}, Place.of(dataset.folder.parent / "cache"), print))
    with torch.no_grad():  # So that no path is silent for starting at zero.
        for parameter in stage.parameters():
            parameter += 0.1 * torch.randn_like(parameter)
    return stage.eval()


@pytest.fixture(scope="module", params=[(), PAPER_SHAPE], ids=["turns", "history"])
def stage(dataset, request):
    return build(dataset, *request.param)


@torch.no_grad()
def predict(stage, *dialogues):
    """Item and type logits side by side, a row a position."""
    batch = collate(dialogues, stage.index, stage.device)
    rows = torch.arange(len(batch.position))
    return torch.cat(stage.preference(batch, stage.graph(batch.nodes), rows), 1)


@pytest.mark.parametrize("changed", range(5))
@pytest.mark.parametrize(
    "change", [{"text": "other words"}, {"items": ("009", "001")}, {"values": ("quillworks",)}]
)
def test_no_turn_sees_itself_or_a_later_one(stage, changed, change):
    other = [replace(turn, **change) if n == changed else turn for n, turn in enumerate(TURNS)]
    positions = [1, 2, 3, 4, 5]
    before, after = (predict(stage, Dialogue(turns, positions)) for turns in (TURNS, other))
    moved = ((before - after).abs().amax(1) > 2e-5).tolist()
    assert not any(moved[:changed])
    assert moved[changed], "the next turn must notice, or this test sees nothing"


def test_one_pass_equals_each_turn_alone_whatever_else_is_in_the_batch(stage):
    together = predict(stage, Dialogue(TURNS[2:], [1]), Dialogue(TURNS, [1, 3, 5]))[1:]
    alone = torch.cat([predict(stage, Dialogue.next_turn(TURNS[:n])) for n in (1, 3, 5)])
    torch.testing.assert_close(together, alone, atol=1e-4, rtol=1e-4)


def test_attention_and_gate_equal_the_values_worked_out(dataset):
    preference = build(dataset, "graph.width=4").preference
    with torch.no_grad():
        preference.query.weight.copy_(torch.eye(4))
        preference.key.weight.copy_(torch.eye(4))
        preference.gate.weight.zero_()
        preference.gate.bias.fill_(math.log(3))  # The gate is 3/4.
    context = torch.tensor([[2 * math.log(4), 0, 0, 0]] * 2)
    entities = torch.eye(4)[[3, 0, 1, 2]].repeat(2, 1, 1)
    visible = torch.tensor([[False, True, True, False], [False] * 4])
    # The first row attends 4:1 over its two entities. The second has none, and takes None.
    expected = 0.75 * torch.tensor([[0.8, 0.2, 0, 0], [0, 0, 0, 1]]) + 0.25 * context
    torch.testing.assert_close(preference.mix(context, entities, entities, visible), expected)


def test_the_stage_counts_targets_types_and_ranks(dataset):
    stage = build(dataset, *PAPER_SHAPE)
    with torch.no_grad():
        for parameter in stage.parameters():
            parameter.zero_()
    totals = stage([Lesson(TURNS, [1, 2, 3, 5], turn_types(TURNS))], 0)
    # Uniform over 12 items and 3 types. Three targets of the assistant's, and one of the user's.
    assert totals["items"].count == pytest.approx(3.4)
    assert totals["items"].sum.item() == pytest.approx(3.4 * math.log(12))
    assert totals["types"].sum.item() == pytest.approx(3 * math.log(3))
    # Ties count against the model: 003 is last of 12, and 005 last of the 10 not yet named.
    assert (totals["recall_10"].sum.item(), totals["recall_10"].count) == (100, 2)


def test_a_shared_positive_is_no_negative(dataset):
    stage = build(dataset, kind=ContrastiveStage)
    same = [Request("a", {1: 0.3, 2: 0.5}), Request("b", {2: 0.4, 1: 0.4})]
    assert stage(same, 0)["contrastive"].sum.item() == 0
    assert stage([*same, Request("c", {3: 0.4})], 0)["contrastive"].sum.item() > 0


def test_a_value_has_one_vector_whatever_else_is_asked_for(stage):
    everything = stage.graph(torch.arange(len(stage.index))).mentioned
    some = torch.tensor([2, stage.index.none, stage.index.values["quillworks"]])
    torch.testing.assert_close(stage.graph(some).mentioned, everything[some])


def test_edges_run_both_ways_and_lone_entities_are_left_out(dataset):
    index = NodeIndex(dataset.catalog)
    triples = [Triple("000", "in", "box"), Triple("001", "in", "box"), Triple("000", "in", "bin")]
    graph = build_graph(index, triples, GraphOptions())
    box, maker = len(index), index.values["northforge"]
    assert graph.nodes[box:] == ["entity box"]
    assert {s for s, t, _ in graph.into_items.rows.T.tolist() if t == 0} == {box, maker}
    into_maker = {s for s, t, _ in graph.into_values.rows.T.tolist() if t == maker}
    assert into_maker == {0, 2, 4, 6, 8, 10}


def test_a_value_keeps_a_sample_of_its_holders_whatever_their_order(dataset):
    def neighbours(items):
        index = NodeIndex(replace(dataset.catalog, items=items))
        graph = build_graph(index, [], GraphOptions(neighbours=4))
        return {(graph.nodes[s], graph.nodes[t]) for s, t, _ in graph.into_values.rows.T.tolist()}

    kept = neighbours(dataset.catalog.items)
    assert len(kept) == 2 * 4 and kept == neighbours(dataset.catalog.items[::-1])


def test_the_sorted_layer_equals_pygs(dataset):
    edges = build_graph(NodeIndex(dataset.catalog), dataset.triples(), GraphOptions()).into_items
    layer, features = (
        SortedRGCN(4, len(edges.relations), False),
        torch.randn(int(edges.rows.max()) + 1, 4),
    )
    torch.nn.init.normal_(layer.bias)
    inputs = ((features, features[:12]), edges.rows[:2, 2:], edges.rows[2, 2:])
    torch.testing.assert_close(layer(*inputs), RGCNConv.forward(layer, *inputs))


def test_later_items_are_targets_among_the_new_ones_and_only_in_training(dataset):
    stage = build(dataset, *PAPER_SHAPE, "recommender.later_targets=0.5", "encoder.dropout=0")
    with torch.no_grad():
        for parameter in stage.parameters():
            parameter.zero_()
    lesson = Lesson([Turn("user", "hi", ("000",)), *TURNS[1:]], [1], turn_types(TURNS))
    assert stage([lesson], 0)["items"].count == 1
    # The user's 004 at half weight, and the assistant's 005 one turn further. 003 is no longer new.
    later, total = 0.5 * (0.5 + 0.7), stage.train()([lesson], 0)["items"]
    assert total.count == pytest.approx(1 + later)
    assert total.sum.item() == pytest.approx(math.log(12) + later * math.log(11))


def test_sorted_calls_equal_the_model_on_each_text_alone():
    encoder = TextEncoder.pretrained(load_recipe("smoke").encoder).eval()
    texts = ["x" * (n * 7 % 60) + str(n % 40) for n in range(70)] + [""]
    for text, vector in zip(texts, encoder(texts), strict=True):
        ids = torch.tensor([encoder.tokenizer.encode(text).ids])
        mean = encoder.model(ids).last_hidden_state[0].mean(0)
        torch.testing.assert_close(vector, mean / mean.norm() * 32**0.5, atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_remembered_vectors_stay_within_capacity():
    encoder = TextEncoder.pretrained(load_recipe("smoke").encoder).eval()
    expected = encoder(["a", "b", "c", "a"])
    encoder.capacity = 2
    torch.testing.assert_close(encoder(["a", "b", "c", "a"]), expected)
    encoded = []
    encoder.model.register_forward_hook(lambda _, __, out: encoded.append(len(out[0])))
    torch.testing.assert_close(encoder(["a", "b", "c", "a"]), expected)
    assert encoded == [1], "only b has been forgotten"


def test_closing_turns_give_the_same_vectors_but_no_gradient(dataset):
    preference = build(dataset, "encoder.dropout=0").preference.train()
    idle = preference.context.idle(Dialogue(TURNS, [1, 3, 5]))
    assert idle == [False, False, False, True, True]
    texts, marks = ["a", "bb", "a", "ccc"], [True, False, False, True]
    vectors = preference.request(texts, marks)[1]
    torch.testing.assert_close(vectors, preference.request(texts)[1])
    (weight, *_) = preference.request.text.parameters()
    pulls = [torch.autograd.grad(v[0], weight, retain_graph=True)[0].any() for v in vectors]
    assert pulls == [not mark for mark in marks]


def test_a_long_chat_trains_each_reply_once_with_turns_before_it(dataset, monkeypatch):
    stage = build(dataset, "recommender.practice=0")
    said = [Message(("user", "assistant")[n % 2], str(n), ()) for n in range(150)]
    monkeypatch.setattr(Dataset, "chats", lambda *_: [Conversation("long", tuple(said))])
    places = [
        (int(d.turns[p].text), p)
        for d in stage.examples(stage.recipe, stage.dataset)[0]
        for p in d.positions
    ]
    assert [turn for turn, _ in places] == list(range(1, 150, 2))
    assert all(min(turn, 32) <= before <= 64 for turn, before in places)
