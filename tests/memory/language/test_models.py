import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

from memory.language import encoder, entailment, hub, network
from memory.language.entailment import CONTRADICTION, ENTAILMENT

WIDTH = 8
TOKENS = ["[UNK]", "[CLS]", "[SEP]", "bees", "roof"]


@pytest.fixture
def tiny_model(tmp_path, monkeypatch):
    """A one-layer BERT with random weights, as the encoder, and an empty cache."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    folder, random = tmp_path / "tiny", np.random.default_rng(0)
    folder.mkdir()
    dense = "attention.self.query attention.self.key attention.self.value attention.output.dense"
    layers = [f"encoder.layer.0.{name}" for name in [*dense.split(), "intermediate.dense", "output.dense"]]
    norms = [
        f"{at}.LayerNorm"
        for at in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output")
    ]
    shapes = {f"{name}.weight": (WIDTH, WIDTH) for name in layers} | {
        f"{name}.weight": (WIDTH,) for name in norms
    }
    shapes |= {f"{name}.bias": (WIDTH,) for name in layers + norms}
    for name, rows in (("word", len(TOKENS)), ("token_type", 2), ("position", 16)):
        shapes[f"embeddings.{name}_embeddings.weight"] = (rows, WIDTH)
    save_file(
        {name: random.normal(size=shape).astype("f2") for name, shape in shapes.items()},
        folder / "model.safetensors",
    )
    config = {"model_type": "bert", "hidden_size": WIDTH, "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(
        json.dumps(config | {"num_hidden_layers": 1, "num_attention_heads": 2})
    )
    tokenizer = Tokenizer(models.WordLevel({token: id for id, token in enumerate(TOKENS)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing([{"ids": [1]}, {"seq": "A"}, {"ids": [2]}])
    tokenizer.save(str(folder / "tokenizer.json"))
    monkeypatch.setenv("MNEMOSYNE_ENCODER", str(folder))
    monkeypatch.setenv("MNEMOSYNE_MODEL_CACHE", str(tmp_path / "cache"))
    return folder


def test_the_encoder_sees_the_same_meaning_in_another_language():
    deaf, sourde, grande = encoder.embed(["She is deaf.", "Elle est sourde.", "Elle est grande."])
    assert deaf @ deaf == pytest.approx(1) and deaf @ sourde > 0.8 > 0.5 > deaf @ grande
    assert encoder.embed([]).shape == (0, len(deaf))


def test_the_judge_finds_a_fact_at_the_end_of_a_long_premise():
    premises = ["He lost his job.", "It rained all week. " * 60 + "He lost his job.", "He has a steady job."]
    judged = entailment.judge([(premise, "He is unemployed.") for premise in premises])
    assert judged.argmax(axis=1).tolist() == [ENTAILMENT, ENTAILMENT, CONTRADICTION]


@given(st.integers(0, 200), st.integers(4, 40))
def test_windows_leave_no_token_out(length, size):
    windows = network.windows(list(range(length)), size)
    assert windows and max(map(len, windows)) <= size
    assert {token for window in windows for token in window} == set(range(length))


def test_processes_that_start_together_convert_a_local_folder_once(tiny_model):
    code = "from memory.language import encoder; print(encoder.embed(['bees roof ' * 20]).round(3))"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", code], **options) for _ in range(2)]
    (one, said), (other, also_said) = (process.communicate() for process in processes)
    assert one == other != ""
    assert (said + also_said).count("Converting") == 1


def test_a_cached_model_needs_neither_its_source_nor_the_network(tiny_model, monkeypatch):
    folder = hub.converted(hub.ENCODER)
    tiny_model.rename(tiny_model.with_name("moved"))
    monkeypatch.setattr(hub, "_source", None)
    assert hub.converted(hub.ENCODER) == folder and encoder.embed(["bees"]).shape == (1, WIDTH)


@pytest.mark.parametrize("file", ["model.safetensors", "config.json", "tokenizer.json"])
@pytest.mark.parametrize("damage", ["missing", "cut"])
def test_a_broken_folder_is_named_and_nothing_is_cached(tiny_model, file, damage):
    path = tiny_model / file
    path.unlink() if damage == "missing" else path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(hub.ModelError, match="MNEMOSYNE_ENCODER"):
        hub.converted(hub.ENCODER)
    assert not list(hub.cache_folder().glob(f"*{hub.fingerprint(hub.ENCODER)}"))


def test_a_model_that_does_not_judge_entailment_is_refused_as_the_judge(tiny_model, monkeypatch):
    monkeypatch.setenv("MNEMOSYNE_JUDGE", str(tiny_model))
    with pytest.raises(hub.ModelError, match="lacks the labels"):
        entailment.judge([("bees", "roof")])
