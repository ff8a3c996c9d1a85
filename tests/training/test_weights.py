import pytest
import torch
from torch import nn

from crs_core.training.weights import load_weights, save_weights


def test_only_the_named_submodule_may_go_without_its_weights(tmp_path):
    whole = nn.ModuleDict({"text": nn.Linear(2, 2), "head": nn.Linear(2, 2)})
    save_weights(whole, file := tmp_path / "weights.safetensors")
    hollow = nn.ModuleDict({"text": nn.Identity(), "head": nn.Linear(2, 2)})
    with pytest.raises(RuntimeError, match="another model"):
        load_weights(hollow, file)
    load_weights(hollow, file, but="text")
    assert torch.equal(hollow.head.weight, whole.head.weight)
