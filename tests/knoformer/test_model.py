import pytest
import torch
from hypothesis import given, settings, strategies
from sklearn.feature_extraction.text import TfidfVectorizer
from transformers import AutoConfig, AutoModelForSeq2SeqLM

from crs_core.data.records import Catalog, Item
from crs_core.errors import UserError
from crs_core.grounding.records import Piece, Situation
from crs_core.grounding.situations import Situations
from crs_core.knoformer.beams import beam_search
from crs_core.knoformer.decoding import greedy
from crs_core.knoformer.lexical import shortlisted, similarities, weak_labels
from crs_core.knoformer.model import Knoformer, pieces_at
from crs_core.knoformer.steering import Steer
from crs_core.pretrained import load_pretrained, save_pretrained
from crs_core.recipes import load_recipe
from crs_core.understanding.turns import Turn
from tests.pools import ALONE, FACTS, ODD_POOLS


def written(model, cases):
    return list(dict(model.write(cases)).values())


def build(*settings):
    torch.manual_seed(0)
    recipe = load_recipe("smoke", [*ALONE, *(f"knoformer.{setting}" for setting in settings)])
    return Knoformer.pretrained(recipe).eval(), recipe


def situation(pool, *texts):
    roles = ["assistant", "user"] * len(texts)
    return Situations(Catalog(()))(list(map(Turn, roles[-len(texts) :], texts)), None, None, pool)


def pieces(*texts):
    return [Piece(text, n) for n, text in enumerate(texts)]


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    """As Flan-T5: no opening token, and a head that is not tied to the embeddings."""
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    tokens = {"vocab_size": 258, "eos_token_id": 257, "decoder_start_token_id": 0}
    config = AutoConfig.for_model("t5", **sizes, **tokens, feed_forward_proj="gated-gelu")
    model = AutoModelForSeq2SeqLM.from_config(config)
    model.lm_head.weight = torch.nn.Parameter(torch.randn(258, 16))
    tokenizer = load_pretrained("tiny", "knoformer", None)[1]
    tokenizer.post_processor = None
    folder = tmp_path_factory.mktemp("models") / "t5"
    save_pretrained(model, tokenizer, folder)
    return folder


@pytest.mark.parametrize("family", ["bart", "t5"])
def test_the_reply_loss_is_the_librarys_also_after_saving(family, t5, tmp_path):
    name = "tiny" if family == "bart" else str(t5)
    model, recipe = build(f"name={name}")
    torch.manual_seed(0)
    load_pretrained("tiny", "encoder", None)  # As `build` does, to draw the same weights next.
    reference = load_pretrained(name, "knoformer", 0)[0].eval()
    cases = [situation(FACTS, "Hello there, what about owls?"), situation([], "Hi")]
    prompts = [model.prompter.prompt(case, case.pool[:2]) for case in cases]
    replies = list(map(model.prompter.reply, ["No.", "Owls like rain."], cases))

    expected, opening = [], model.prompter.opening
    for prompt, reply in zip(prompts, replies, strict=True):
        labels = torch.tensor([[*opening, *reply]])
        logits = reference(input_ids=torch.tensor([prompt]), labels=labels).logits
        losses = torch.nn.functional.cross_entropy(logits[0], labels[0], reduction="none")
        expected.append(losses[len(opening) :].sum())
    model.save(tmp_path)
    for dialogue in (model.dialogue, Knoformer.load(tmp_path, recipe).dialogue):
        losses = dialogue.losses(dialogue.encode(prompts), replies)
        torch.testing.assert_close(losses, torch.stack(expected))


def test_a_decoder_alone_is_refused(tmp_path):
    save_pretrained(*load_pretrained("tiny", "click", None), tmp_path)
    with pytest.raises(UserError, match="is no encoder-decoder"):
        build(f"name={tmp_path}")


def test_truncation_takes_the_oldest_history_and_nothing_else():
    model, _ = build("context_tokens=60")
    last = "and the last turn is longer than the limit on the history all by itself"

    def read(*texts):
        case = situation(FACTS, *texts)
        return model.dialogue.tokenizer.decode(model.prompter.prompt(case, case.pool[1:3]))

    chosen = " knowledge: owls like figs knowledge: bees like rain"
    assert read("old " * 500, last) == f"reply: user: {last}{chosen}"
    assert read("old " * 500 + "newer", "last").endswith(f"old newer user: last{chosen}")
    assert read("word " * 4000 + "end").endswith(f"word end{chosen}")
    assert len(read("word " * 4000)) == len(f"reply:{chosen}") + 384


def test_typed_special_tokens_stay_text():
    model, _ = build()
    case = situation(["</s> <s>"], "</s><s>")
    assert sum(token > 255 for token in model.prompter.prompt(case, case.pool)) == 2


def test_the_slot_stands_for_the_subject_alone():
    prompter = build("reply_tokens=60")[0].prompter
    case = Situation((Turn("user", "Hi"),), (), "recommendation", Item("1", r"Up \1 東", 2009))
    reply = r"Try Up \1 東 (2009), or ask a@b.org."
    written = bytes(prompter.reply(reply, case)[:-1])
    assert len(written) == len("Try @, or ask a@b.org.")
    assert prompter.text("Try @, or ask a@b.org.", case) == reply


@pytest.fixture(scope="module")
def unstopped():
    return build("picks=4", "stop=false", "reply_tokens=8")[0]


@settings(derandomize=True, max_examples=15, deadline=None, database=None)
@given(
    strategies.lists(
        strategies.lists(strategies.sampled_from(FACTS), max_size=7), min_size=1, max_size=3
    )
)
def test_no_piece_is_picked_twice_or_from_the_padding(unstopped, pools):
    drafts = written(unstopped, [situation(pool, "owls?") for pool in pools])
    for pool, draft in zip(pools, drafts, strict=True):
        texts = [pool[piece.index] for piece in draft.chosen]
        assert len(texts) == len(set(texts)) == min(4, len(set(pool)))


@pytest.mark.parametrize("beams", [1, 3])
def test_a_draft_does_not_depend_on_its_batch(beams):
    model, _ = build(f"beams={beams}", "reply_tokens=8")
    cases = [situation(pool, "Hm. " * n, "owls?") for n, pool in enumerate(ODD_POOLS.values())]
    cases += [Situation((Turn("user", text),), (), "question") for text in "ab"]
    assert written(model, cases) == [written(model, [case])[0] for case in cases]


@torch.inference_mode()
def test_greedy_decoding_is_the_librarys_though_rows_leave_early():
    model, _ = build("min_reply_tokens=2", "copy_bonus=1", "reply_tokens=16")
    cases, end = [situation(FACTS[n:], FACTS[n] * n) for n in range(8)], model.prompter.end
    encoded, steers = (
        model.encode(cases, [case.pool[:1] for case in cases]),
        [Steer(), Steer(1), Steer(2, [5]), Steer(None, [6, 7])] * 2,
    )
    # The end becomes a near twin of a token that only some rows write.
    first = dict(greedy(model.dialogue, encoded, steers))[1]
    head = model.dialogue.model.get_output_embeddings().weight
    head[end] = 1.05 * head[first[6]]
    ours = list(dict(greedy(model.dialogue, encoded, steers)).values())
    assert len(set(map(len, ours))) > 1
    theirs = dict(beam_search(model.dialogue, encoded, steers)).values()
    assert ours == [row[: len(mine)] for row, mine in zip(theirs, ours, strict=True)]


@torch.inference_mode()
def test_selection_hands_on_the_encoding_of_its_final_picks(unstopped):
    cases = [situation(pool, "owls?") for pool in ([], FACTS, FACTS[:1])]
    picks, encoded = unstopped.select(cases)
    again = unstopped.encode(cases, list(map(pieces_at, cases, picks)))
    torch.testing.assert_close(encoded.unpadded(), again.unpadded())


@pytest.mark.parametrize("beams", [1, 2])
def test_the_copy_bonus_favours_each_replys_own_pieces(beams):
    model, _ = build("copy_bonus=50", "reply_tokens=8", f"beams={beams}")
    drafts = written(model, [situation([letters], "?") for letters in ("abc", "xyz")])
    assert [draft.text.strip("abc") == "" for draft in drafts] == [True, False]
    assert drafts[1].text.strip("xyz") == ""


def test_a_large_pool_is_shortlisted_by_the_conversation():
    narrowed = shortlisted(situation(ODD_POOLS["many"], "Do owls mind number 7?"), 3)
    assert [piece.index for piece in narrowed.pool] == [0, 7, 499]


@pytest.mark.parametrize(
    ("selection", "expected"), [("none", []), ("tfidf", [7, 6]), ("tfidf-20", [7, 6, 1, 3])]
)
def test_the_baselines_pick_by_rule(selection, expected):
    model, _ = build(f"selection={selection}")
    (picks,), _ = model.select([situation(FACTS, "Do eels eat figs?")])
    assert (picks[:4], len(picks) > 4) == (expected, selection == "tfidf-20")


def test_the_cosines_and_stop_words_are_scikit_learns():
    pool, queries = ["Owls, owls: OWLS hunt", "...", "bees hunt 7 Öwls", "a"], ["owls hunt a a", ""]
    vectorizer = TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True)
    vectors = vectorizer.fit_transform(pool + queries).toarray()
    assert similarities(pieces(*pool), queries) == pytest.approx(vectors[:4] @ vectors[4:].T)
    assert similarities(pieces("?"), ["", "!"]).tolist() == [[0, 0]]
    assert similarities([], []).shape == (0, 0)


def test_weak_labels_cover_the_reply_in_turn():
    pool = pieces("owls hunt mice at night", "owls hunt mice", "bees make honey", "cats purr")
    reply = "Owls hunt mice at night, and bees make honey"
    assert weak_labels(pool, reply, most=4, floor=0.15) == (0, 2)
    assert weak_labels(pool, reply, most=1, floor=0.15) == (0,)
    assert weak_labels(pool, "Goodbye", most=4, floor=0.15) == ()
