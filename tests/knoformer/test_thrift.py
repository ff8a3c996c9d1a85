import pytest
import torch
from torch.nn import functional

from crs_core.encoding.text import padded
from crs_core.knoformer.thrift import Thrift


def mask(*lengths):
    return padded([[1] * length for length in lengths], torch.device("cpu"))[1]


@pytest.mark.parametrize("masks", [[mask(6, 1, 2)], [mask(6, 1, 2), mask(1, 3, 6), mask(2, 2, 1)]])
def test_real_tokens_keep_their_values_and_gradients_and_padding_is_skipped(masks):
    layer, real = torch.nn.Linear(4, 5), masks[0] | masks[len(masks) // 2]
    values = torch.randn(3, 6, 4, requires_grad=True)
    with Thrift(*masks):
        ours = layer(values)
    theirs = layer(values)
    torch.testing.assert_close(ours, theirs * real[..., None])
    gradients = [
        torch.autograd.grad(output[real].square().sum(), [values, *layer.parameters()])
        for output in (ours, theirs)
    ]
    torch.testing.assert_close(*gradients)


def test_dropout_keeps_its_rate_and_is_off_outside_training():
    ones = torch.ones(20_000)
    torch.manual_seed(0)
    with Thrift():
        dropped = functional.dropout(ones, 0.2)
        assert functional.dropout(ones, 0.2, training=False).all()
    assert set(dropped.tolist()) == {0, 1.25}
    assert (dropped == 0).float().mean() == pytest.approx(0.2, abs=0.01)
