import pytest
import torch
from torch.nn import functional

from crs_core.encoding.padding import padded
from crs_core.encoding.thrift import Thrift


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


def test_dropout_follows_torchs_seed():
    def draws():
        torch.manual_seed(0)
        with Thrift():
            return [functional.dropout(torch.ones(33, 31), 0.2) for _ in range(2)]

    assert not torch.equal(*draws())
    torch.testing.assert_close(draws(), draws())


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"is_causal": True},
        {"attn_mask": mask(5, 2)[:, None, None]},
        {"attn_mask": torch.linspace(-2, 2, 25).view(5, 5), "scale": 1.0},
    ],
)
def test_attention_is_torchs_but_for_its_dropout(options):
    inputs = torch.randn(3, 2, 4, 5, 8).unbind()
    expected = functional.scaled_dot_product_attention(*inputs, **options)
    with Thrift():
        kept, dropped = (
            functional.scaled_dot_product_attention(*inputs, dropout_p=rate, **options)
            for rate in (1e-9, 0.5)
        )
    torch.testing.assert_close(kept, expected)
    assert not torch.allclose(dropped, expected)
