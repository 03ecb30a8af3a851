"""Turn a Hugging Face BERT or RoBERTa folder into an int8 CTranslate2 encoder, without PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
from ctranslate2.specs import common_spec, transformer_spec

from memory.language.network import Card, Floats, load_tokenizer

ACTIVATIONS = {"gelu": common_spec.Activation.GELU, "relu": common_spec.Activation.RELU}
# The two dense layers of a sequence classifier, by model type. Only the first token goes through them.
HEADS = {
    "bert": ("pooler.dense", "classifier"),
    "roberta": ("classifier.dense", "classifier.out_proj"),
    "xlm-roberta": ("classifier.dense", "classifier.out_proj"),
}


def convert(source: Path, target: Path) -> None:
    """Write into `target` all that `network.Network` loads."""
    config = json.loads((source / "config.json").read_bytes())
    hidden, output = HEADS[config["model_type"]]
    weights = _read_weights(source / "model.safetensors")
    is_bert = config["model_type"] == "bert"
    # RoBERTa counts positions from one past its padding id.
    positions = weights["embeddings.position_embeddings.weight"][
        0 if is_bert else config["pad_token_id"] + 1 :
    ]
    _encoder_spec(config, weights, positions).save(str(target))
    # We pass token ids, so the list of tokens would only cost each process memory.
    (target / "vocabulary.json").write_text('["<unk>"]')

    if f"{output}.weight" in weights:
        np.savez(
            target / "head.npz", *(weights[f"{n}.{p}"] for n in (hidden, output) for p in ("weight", "bias"))
        )
    pieces = source / "sentencepiece.bpe.model"
    tokenizer = pieces if pieces.exists() else source / "tokenizer.json"
    shutil.copyfile(tokenizer, target / tokenizer.name)
    load_tokenizer(target)  # A damaged one must not be cached.
    card = Card(
        width=config["hidden_size"],
        max_tokens=_optional(source / "sentence_bert_config.json").get("max_seq_length", len(positions)),
        pools_first_token=_optional(source / "1_Pooling/config.json").get("pooling_mode_cls_token", False),
        is_bert=is_bert,
        labels=[label.lower() for _, label in sorted(config.get("id2label", {}).items())],
    )
    (target / "card.json").write_text(json.dumps(vars(card)))


def _optional(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _read_weights(path: Path) -> dict[str, Floats]:
    weights = {}
    for name, tensor in safetensors.deserialize(path.read_bytes()):
        if tensor["dtype"] == "BF16":  # NumPy has no such type. It is the upper half of a float32.
            values = (np.frombuffer(tensor["data"], "<u2").astype("<u4") << 16).view("<f4")
        elif tensor["dtype"] in ("F16", "F32"):
            values = np.frombuffer(tensor["data"], {"F16": "<f2", "F32": "<f4"}[tensor["dtype"]])
        else:
            continue
        short_name = name.removeprefix("bert.").removeprefix("roberta.")
        weights[short_name] = values.astype(np.float32, copy=False).reshape(tensor["shape"])
    return weights


def _encoder_spec(config: Any, weights: dict[str, Floats], positions: Floats) -> Any:
    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights.pop(f"{name}.weight") for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=ACTIVATIONS[config["hidden_act"]],
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    encoder.position_encodings.encodings = positions
    norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        attention = layer.self_attention
        linear(attention.linear[0], *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(attention.linear[1], f"{at}.attention.output.dense")
        norm(attention.layer_norm, f"{at}.attention.output.LayerNorm")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output.LayerNorm")

    spec = transformer_spec.TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.register_vocabulary([""] * spec.get_vocabulary_size())
    spec.validate()
    spec.optimize(quantization="int8")
    return spec
