import math
import subprocess
import sys

import numpy as np

from tests.semantic.texts import STORY, TRANSLATION


def plainly(encoder, config, sentence):
    """BERT in floating point."""

    def dense(state, name):
        return state @ encoder.weights(f"{name}.weight").T + encoder.weights(f"{name}.bias")

    def norm(state, name):
        state = (state - state.mean(1, keepdims=True)) / state.std(1, keepdims=True)
        return state * encoder.weights(f"{name}.LayerNorm.weight") + encoder.weights(f"{name}.LayerNorm.bias")

    pieces = encoder.tokenizer.encode(sentence).ids
    state = np.concatenate([encoder.words[at : at + 1] for at in pieces])
    state += encoder.weights("embeddings.position_embeddings.weight")[: len(pieces)]
    state = norm(state + encoder.weights("embeddings.token_type_embeddings.weight")[0], "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(config.num_hidden_layers)):
        query, key, value = (
            dense(state, f"{layer}.attention.self.{part}").reshape(len(pieces), config.num_attention_heads, -1)
            for part in ("query", "key", "value")
        )
        attention = np.exp(np.einsum("ahd,bhd->hab", query, key) / math.sqrt(query.shape[2]))
        attended = np.einsum("hab,bhd->ahd", attention / attention.sum(2, keepdims=True), value).reshape(state.shape)
        state = norm(state + dense(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(state, f"{layer}.intermediate.dense")
        wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        state = norm(state + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
    return state.mean(0)


def test_eight_bits_give_the_direction_that_floating_point_does(model):
    for sentence in (STORY[:88], TRANSLATION[:29]):
        rough, exact = model.embed([sentence])[0].astype(float), plainly(model._encoder, model.config, sentence)
        assert rough @ exact / np.linalg.norm(rough) / np.linalg.norm(exact) > 0.98


def test_a_vector_does_not_depend_on_the_sentences_beside_it(model):
    assert (model.embed([STORY * 9, "A short one.", ""])[1] == model.embed(["A short one."])[0]).all()


def test_a_script_that_the_model_cannot_read_gets_no_direction(model):
    assert not model.embed(["\U00010b01\U00010b02 " * 9]).any()


def test_the_runtime_keeps_no_telemetry(model, tmp_path):
    code = "import sys, simlib.semantic.model as m; m.load_model(sys.argv[1], download=False).embed(['a'])"
    own = {"HOME": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    subprocess.run([sys.executable, "-c", code, model.folder], env=own, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))
