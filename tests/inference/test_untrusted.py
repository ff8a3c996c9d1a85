"""A bundle and a user's text are data."""

import gc
import json
import shutil
from pathlib import Path

import onnx
import pytest
import torch
from onnx.external_data_helper import set_external_data
from safetensors.torch import load_file

import crs_core
from crs_core import UserError
from crs_core.bundle.sealing import seal
from crs_core.grounding.checking import Checker
from crs_core.grounding.records import Piece, Situation
from crs_core.understanding.turns import Turn

LIKES = "I love my Amber Kettle"


class Touch:
    """Unpickling it makes the file."""

    def __init__(self, file):
        self.file = file

    def __reduce__(self):
        return Path.touch, (self.file,)


@pytest.fixture
def copy(bundle, tmp_path):
    return shutil.copytree(bundle, tmp_path / "copy")


def change(file, **fields):
    file.write_text(json.dumps(json.loads(file.read_text()) | fields))


def resealed(folder, fp32=False):
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").unlink()
    seal(folder, manifest)
    return crs_core.load(folder, fp32)


def drafts(pipeline):
    return [pipeline.chat(LIKES, generator=name).reply for name in pipeline.bundle.generators]


@pytest.mark.parametrize("fp32", [False, True])
@pytest.mark.parametrize("model_type", [{}, {"model_type": "own"}])
def test_a_config_that_asks_for_code_gets_none_run(bundle, copy, tmp_path, model_type, fp32):
    classes = ("AutoConfig", "AutoModel", "AutoModelForSeq2SeqLM", "AutoTokenizer")
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    for config in copy.rglob("*config.json"):
        (config.parent / "own.py").write_text(code)
        kernels = dict.fromkeys(("attn_implementation", "_attn_implementation_internal"), "own")
        change(config, auto_map=dict.fromkeys(classes, "own.Own"), **kernels, **model_type)
    if model_type:
        with pytest.raises(UserError, match="code never runs"):
            drafts(resealed(copy, fp32))
    else:
        assert drafts(resealed(copy, fp32)) == drafts(crs_core.load(bundle, fp32))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("harmless", [False, True])
def test_a_pickle_is_never_read(copy, tmp_path, harmless):
    weights = copy / "knoformer" / "dialogue" / "model.safetensors"
    content = load_file(weights) if harmless else Touch(tmp_path / "ran")
    torch.save(content, weights.with_name("pytorch_model.bin"))
    weights.unlink()
    with pytest.raises(FileNotFoundError, match=r"model\.safetensors"):
        _ = resealed(copy, fp32=True).replier
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("where", ["../../../outside", "{}/outside"])
def test_an_export_cannot_read_a_file_outside(copy, tmp_path, where):
    graph = onnx.load(file := copy / "recommender" / "encoder" / "encoder.onnx")
    table = max(graph.graph.initializer, key=lambda tensor: len(tensor.raw_data))
    (tmp_path / "outside").write_bytes(table.raw_data)
    set_external_data(table, where.format(tmp_path))
    table.ClearField("raw_data")
    file.write_bytes(graph.SerializeToString())
    with pytest.raises(Exception, match="External data"):
        resealed(copy).recommend(LIKES)


@pytest.mark.parametrize("name", ["../outside", "recommender/../../outside", "{}/outside"])
def test_a_manifest_cannot_name_a_file_outside(copy, tmp_path, name):
    shutil.copy(copy / "usage.json", tmp_path / "outside")
    files = json.loads((copy / "manifest.json").read_text())["files"]
    change(copy / "manifest.json", files={**files, name.format(tmp_path): files["usage.json"]})
    with pytest.raises(UserError, match="outside the bundle"):
        crs_core.load(copy)


def test_no_model_reads_typed_special_tokens_as_its_own(bundle):
    pipeline = crs_core.load(bundle)
    knoformer, click = pipeline.replier.writers.values()
    tokenizers = {
        "recommender": pipeline._ranker._model.encoder.tokenizer,
        "selector": knoformer.selector.encoder.tokenizer,
        "dialogue": knoformer.dialogue.tokenizer,
        "click's encoder": click._generator.encoder.tokenizer,
        "click's decoder": click._generator.tokenizer,
    }
    assert len(tokenizers) == len(list(bundle.rglob("tokenizer.json")))
    for model, tokenizer in tokenizers.items():
        special = tokenizer.get_added_tokens_decoder()
        typed = " ".join(token.content for token in special.values())
        ids = tokenizer.encode(typed, add_special_tokens=False).ids
        assert special and not special.keys() & ids, model
        assert tokenizer.decode(ids) == typed


def test_no_message_and_no_knowledge_is_kept_after_its_answer(bundle):
    pipeline, secret = crs_core.load(bundle), "my locker's code is Z9X8"
    pipeline.chat(f"{LIKES}, and {secret}.", knowledge=[f"Note that {secret}."])
    turns, pieces = [Turn("user", f"Well, {secret}.")], [Piece(f"Indeed {secret}.", 0)]
    check = Checker(pipeline.bundle.linker).start(Situation(tuple(turns)), pieces)
    assert not check.passes("Ask Mortimer Quince.")
    del turns, pieces, check
    gc.collect()
    held = (each for each in gc.get_referents(*gc.get_objects()) if type(each) is str)
    assert [text for text in held if secret in text and text != secret] == []
