"""Each export against the Hugging Face model that it was made from."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM

from crs_core.encoding.padding import padded
from crs_core.int8.exporting import export
from crs_core.int8.graph import Graph
from crs_core.int8.session import EncoderSession, Session, is_exported
from crs_core.int8.steps import Decoder
from crs_core.pretrained import load_pretrained

SIZES = {"vocab_size": 258, "hidden_size": 32, "num_attention_heads": 4, "num_hidden_layers": 2}
T5 = {"d_kv": 16, "d_ff": 48, "num_decoder_layers": 2, "relative_attention_max_distance": 20}
BART = {"decoder_layers": 2, "decoder_attention_heads": 2, "init_std": 0.1}
MODELS = {
    "bert": ("bert", {"intermediate_size": 48, "initializer_range": 0.1}),
    "bart": ("bart", BART | {"encoder_ffn_dim": 48, "decoder_ffn_dim": 48}),
    "scaled bart": ("bart", BART | {"scale_embedding": True, "activation_function": "relu"}),
    "t5": ("t5", T5),
    "flan-t5": ("t5", T5 | {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}),
}
TEXTS = ["A prompt that is longer than the farthest distance.", "Hi", "One of middling length"]


def made(kind, settings):
    """With no bias left at 0 and no gain at 1, so that an export can't do without them."""
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, **SIZES, **settings, decoder_start_token_id=2)
    model = (AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModel).from_config(config)
    with torch.no_grad():
        for name, tensor in model.state_dict().items():
            if tensor.dim() == 1 or "bias" in name:
                tensor += torch.randn_like(tensor) / (1 if "relative" in name else 5)
        if settings.get("tie_word_embeddings") is False:
            model.shared.weight /= 5  # Or its logits would be far sharper than a trained model's.
    return model.eval()


@pytest.fixture(scope="module")
def tokenizer():
    return load_pretrained("tiny", "encoder", None)[1]


@pytest.fixture(scope="module", params=MODELS)
def exported(request, tokenizer, tmp_path_factory):
    model, folder = made(*MODELS[request.param]), tmp_path_factory.mktemp("export")
    export(model, tokenizer, folder)
    return model, folder, *tokens(tokenizer)


def tokens(tokenizer):
    return padded([tokenizer.encode(text).ids for text in TEXTS], torch.device("cpu"))


def outputs(model, folder, ids, mask, replies):
    states = EncoderSession(folder)(ids, mask)
    if not model.config.is_encoder_decoder:
        return states
    steps = Decoder(folder)(states, mask)
    return torch.stack([steps(column[:, None]) for column in replies.T], 1)


@pytest.mark.parametrize("name", MODELS)
@torch.no_grad()
def test_with_exact_products_an_export_gives_the_models_outputs(
    name, tokenizer, tmp_path, monkeypatch
):
    def exact(g, rows, *layers):
        biases = [np.float32(0) if each.bias is None else each.bias for each in layers]
        products = [g("MatMul", rows, each.weight.T.contiguous()) for each in layers]
        return [g("Add", *pair) for pair in zip(products, biases, strict=True)]

    monkeypatch.setattr(Graph, "linears", exact)
    export(model := made(*MODELS[name]), tokenizer, tmp_path)
    ids, mask = tokens(tokenizer)
    given = {"decoder_input_ids": ids.flip(0)} if model.config.is_encoder_decoder else {}
    true = model(input_ids=ids, attention_mask=mask, **given)[0][mask]
    own = outputs(model, tmp_path, ids, mask, ids.flip(0))[mask]
    assert (own - true).norm() < 0.003 * (true - true.mean(0)).norm(), "embeddings are in fp16"


@torch.no_grad()
def test_a_product_keeps_small_inputs_beside_a_huge_one_and_small_rows_beside_large(tmp_path):
    torch.manual_seed(0)
    layer, usual = torch.nn.Linear(256, 64), torch.ones(256)
    usual[7], layer.weight[:, 7] = 300, layer.weight[:, 7] / 300
    rows = torch.randn(4, 256) * usual * torch.tensor([[1e-3], [1], [1e3], [0]])
    g = Graph({layer: usual})
    g.save({"y": g.linear(g.input("x", np.float32, ["rows", 256]), layer)}, tmp_path / "g.onnx")
    own = torch.from_numpy(Session(tmp_path / "g.onnx")({"x": rows.numpy()})["y"])
    errors, sizes = (own - layer(rows)).norm(dim=1), (rows @ layer.weight.T).norm(dim=1)
    assert (errors <= 0.04 * sizes).all()


def test_a_rows_result_is_the_same_in_any_batch(exported):
    model, folder, ids, mask = exported
    together = outputs(model, folder, ids, mask, ids)
    for row, length in enumerate(mask.sum(1).tolist()):
        own = (each[row : row + 1, :length] for each in (ids, mask, ids))
        alone = outputs(model, folder, *own)[0]
        assert torch.equal(alone, together[row, :length])


def test_rows_that_leave_change_nothing_for_the_rest(tokenizer, tmp_path):
    export(made(*MODELS["t5"]), tokenizer, tmp_path)
    ids, mask = tokens(tokenizer)
    staying, leaving = (
        Decoder(tmp_path)(EncoderSession(tmp_path)(ids, mask), mask) for _ in range(2)
    )
    staying(ids[:, :2]), leaving(ids[:, :2])
    leaving.keep([1, 2])
    torch.testing.assert_close(leaving(ids[1:, 2:3]), staying(ids[:, 2:3])[1:])


@pytest.mark.parametrize("kind", ["distilbert", "bert"])
def test_a_model_that_is_unknown_or_comes_out_wrong_has_no_export(kind, tokenizer, tmp_path):
    model = made(kind, {})
    if kind == "bert":
        model.encoder.layer[0].output.register_forward_hook(lambda _, __, states: -states)
    export(model, tokenizer, tmp_path)
    assert not is_exported(tmp_path) and not list(tmp_path.iterdir())


def test_a_recommendation_loads_no_transformers_and_starts_no_telemetry(bundle, tmp_path):
    """ONNX Runtime would give the machine an id under the user's cache."""
    code = (
        "import sys, crs_core; crs_core.load(sys.argv[1]).recommend('A kettle');"
        "print(*(name for name in sys.modules if '.' not in name))"
    )
    plain = {name: os.environ[name] for name in os.environ.keys() & {"PATH", "PYTHONPATH"}}
    command = [sys.executable, "-c", code, bundle]
    loaded = set(
        subprocess.check_output(command, env=plain | {"HOME": tmp_path}, text=True).split()
    )
    assert "onnxruntime" in loaded
    assert not loaded & {"transformers", "torch_geometric", "sklearn", "nltk", "ray", "mlflow"}
    assert not list(tmp_path.iterdir())
