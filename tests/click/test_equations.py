import math

import pytest
import torch

from crs_core.click.recommender.context import RequestEncoder
from crs_core.click.recommender.dialogues import Dialogue, collate
from crs_core.click.recommender.nodes import NodeIndex, NodeVectors
from crs_core.click.recommender.preference import Preference
from crs_core.encoding.text import TextEncoder
from crs_core.pretrained import load_pretrained
from crs_core.recipes import load_recipe
from crs_core.understanding.turns import Turn
from tests.toy import PAPER_SHAPE

RECIPE = load_recipe("smoke", [*PAPER_SHAPE, "graph.width=2"])


@torch.no_grad()
def test_a_request_is_a_linear_map_of_berts_first_state():
    torch.manual_seed(0)
    bert, tokenizer = load_pretrained("tiny", "encoder", None)
    torch.manual_seed(0)
    request = RequestEncoder(TextEncoder.pretrained(RECIPE.encoder), 2).eval()
    request.project.weight.zero_()[:, :2] = torch.tensor([[2.0, 0], [1, -1]])
    request.project.bias.copy_(torch.tensor([1.0, 0]))
    ids = torch.tensor([tokenizer.encode("a mindless movie").ids])
    a, b = bert.eval()(ids).last_hidden_state[0, 0, :2].tolist()
    (vector,), _ = request(["a mindless movie"])
    assert vector.tolist() == pytest.approx([2 * a + 1, a - b], abs=1e-5)


@pytest.fixture(scope="module")
@torch.no_grad()
def logits(dataset):
    """Where BERT's state is (3, -1, 0, ...), its projection (3, -1), and the None entity (1, 5)."""
    index = NodeIndex(dataset.catalog)
    model = Preference(TextEncoder.pretrained(RECIPE.encoder), index, RECIPE).eval()
    for parameter in model.parameters():
        parameter.zero_()
    model.request.text.model.encoder.layer[-1].output.LayerNorm.bias[:2] = torch.tensor([3.0, -1])
    model.request.project.weight[:, :2] = model.turn_type[0].weight[:, :2] = torch.eye(2)
    model.turn_type[2].weight[:] = math.log(2) / 3 * torch.tensor([[0.0, 9], [1, 9], [2, -9]])
    batch = collate([Dialogue.next_turn([Turn("user", "hello")])], index, torch.device("cpu"))
    items = torch.tensor([[1.0, 0], [0, -2], [3, 4]])
    nodes = NodeVectors(items, torch.tensor([[1.0, 5]]), torch.zeros(3, 32))
    return model(batch, nodes, torch.tensor([0]))


def test_a_score_is_the_inner_product_of_the_preference_and_the_item(logits):
    # The gate is a half, so the preference is (2, 2).
    assert logits[0].tolist() == [pytest.approx([2, -4, 14])]


def test_the_turn_types_odds_equal_the_values_worked_out(logits):
    # ReLU leaves (3, 0), so the odds are 1 : 2 : 4.
    assert logits[1].softmax(1).tolist() == [pytest.approx([1 / 7, 2 / 7, 4 / 7])]
