"""Merges by the program and by a bundle, against NumPy and through the safetensors package."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import pytest
import safetensors
from safetensors.numpy import load_file, save_file
from support import Array

import clplace

Tensors = dict[str, Array]
FLOATS = [np.float32, np.float16, ml_dtypes.bfloat16]
PROGRAM = os.environ["CLPLACE_TEST_PROGRAM"]
RANDOM = np.random.default_rng(1)


def run(*arguments: object) -> Any:
    line = [PROGRAM, "bundle", "--json", *map(str, arguments)]
    return json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)


def refusal(folder: Path, *arguments: object) -> str:
    """The message of a merge that must fail, and leave `folder` as it was."""
    before = {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
    line = [PROGRAM, "bundle", "merge", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 1
    assert {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")} == before
    return done.stderr


def draw(*shape: int) -> Array:
    """Multiples of 1/16. Their products and sums are exact in float32, but not in 16 bits."""
    return RANDOM.integers(-100, 100, shape) / 16


def write_adapter(folder: Path, tensors: Tensors, dtype: Any, **config: Any) -> Path:
    folder.mkdir()
    (folder / "adapter_config.json").write_text(json.dumps({"peft_type": "LORA", **config}))
    named = {f"base_model.model.{key}": value.astype(dtype) for key, value in tensors.items()}
    save_file(named, folder / "adapter_model.safetensors")
    return folder


def assert_same(actual: Any, expected: Tensors) -> None:
    assert actual.keys() == expected.keys()
    for name, wanted in expected.items():
        got = np.asarray(actual[name])
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), name
        assert got.tobytes() == wanted.tobytes(), name


@pytest.mark.parametrize("index", range(3))
def test_a_merge_equals_numpy_bit_for_bit(tmp_path: Path, index: int) -> None:
    dtype, adapter_dtype = FLOATS[index], FLOATS[index - 1]
    flips = index == 1
    rows = [1100, 2100, 21][index]  # the first two pass through the program in two bands
    shapes = {"q": (rows, 1030), "k": (9, 9), "conv": (6, 5, 3, 3), "embed": (rows, 1030)}
    model = {f"h.{name}.weight": draw(*shape) for name, shape in shapes.items()}
    model |= {"h.norm.weight": draw(9), "score.weight": draw(2, 9)}
    expected = dict(model)
    adapter = {"score.weight": draw(2, 9), "h.embed.base_layer.weight": draw(*shapes["embed"])}
    expected["score.weight"], expected["h.embed.weight"] = adapter.values()
    for name, shape in shapes.items():
        rank, scale = (16, 0.5) if name == "k" else (4, 0.25)
        is_transposed = name == "embed" or (flips and name != "conv")
        outputs, *inputs = shape[::-1] if is_transposed else shape
        a, b = draw(rank, *inputs), draw(outputs, rank)
        key = "lora_embedding_{}" if name == "embed" else "lora_{}.weight"
        adapter[f"h.{name}.{key.format('A')}"] = a
        adapter[f"h.{name}.{key.format('B')}"] = b.reshape(b.shape + (1,) * (len(shape) - 2))
        delta = scale * np.tensordot(b, a, 1)
        weight = f"h.{name}.weight"
        expected[weight] = expected[weight] + (delta.T if is_transposed else delta)
    config = {"r": 4, "lora_alpha": 0.5, "rank_pattern": {"k": 16}, "alpha_pattern": {r"h\.k": 2}}
    folder = write_adapter(
        tmp_path / "lora", adapter, adapter_dtype, use_rslora=True, fan_in_fan_out=flips, **config
    )
    model = {name: value.astype(dtype) for name, value in model.items()}
    expected = {name: value.astype(dtype) for name, value in expected.items()}

    save_file(model, tmp_path / "model.safetensors")
    report = run("merge", tmp_path, "--adapter", folder, tmp_path / "out.safetensors")
    assert_same(load_file(tmp_path / "out.safetensors"), expected)
    assert set(report["merged"]) == model.keys() - {"h.norm.weight"}
    assert report["devices"] == ["cpu"]

    bundle = clplace.Bundle(model)
    bundle.consolidate()
    bundle.attach(folder)
    assert bundle.verify() == {}
    assert_same(bundle, expected)


def test_a_bundle_on_the_host_merges_any_numbers_and_survives_a_refusal(tmp_path: Path) -> None:
    weight, a, b = (RANDOM.normal(size=s).astype("f4") for s in [(70, 33), (7, 33), (70, 7)])
    bundle = clplace.Bundle({"q.weight": np.asfortranarray(weight)})
    factors = {"q.lora_A.weight": a, "q.lora_B.weight": b}
    with pytest.raises(ValueError, match="DoRA"):
        bundle.attach(write_adapter(tmp_path / "dora", factors, "f4", r=7, use_dora=True))
    bundle.attach(write_adapter(tmp_path / "lora", factors, "f4", r=7, lora_alpha=10))
    exact = weight + 10 / 7 * (b.astype("f8") @ a)
    bound = 2**-20 * (abs(weight) + 10 / 7 * abs(b) @ abs(a))
    assert np.all(abs(bundle["q.weight"] - exact) <= bound)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dtype", "value", "words"),
    [
        (np.float32, np.nan, "NaN"),
        (np.float32, -np.inf, "an infinity"),
        (np.float16, np.nan, "NaN"),
        (np.float16, 65520, "an infinity, or a number too large for float16"),
        (ml_dtypes.bfloat16, -3.4e38, "an infinity, or a number too large for bfloat16"),
    ],
)
@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_merge_that_is_not_finite_fails(
    tmp_path: Path, dtype: Any, value: float, words: str, is_replaced: bool
) -> None:
    """The last row lies in a later band than the first."""
    model = {"w.weight": np.zeros((2100, 1030), dtype)}
    a, b = np.ones((1, 1030)), np.ones((2100, 1))
    b[-1] = value
    factors: Tensors = {"w.lora_A.weight": a, "w.lora_B.weight": b}
    tensors: Tensors = {"w.weight": b * a} if is_replaced else factors
    folder = write_adapter(tmp_path / "lora", tensors, "f4", r=1, lora_alpha=1)
    path = tmp_path / "model.safetensors"
    save_file(model, path)
    message = f"'w.weight': the result is not finite: row 2099 has {words}"
    assert message in refusal(tmp_path, path, "--adapter", folder, "--overwrite", path)
    bundle = clplace.Bundle(model)
    bundle.consolidate()
    with pytest.raises(ValueError, match=message):
        bundle.attach(folder)
    assert_same(bundle, model)


def test_the_largest_float16_and_an_untouched_infinity_pass(tmp_path: Path) -> None:
    model = {"w.weight": np.full((2, 2), 65504, "f2"), "mask": np.full(2, -np.inf, "f2")}
    factors: Tensors = {"w.lora_A.weight": np.ones((1, 2)), "w.lora_B.weight": np.full((2, 1), 15)}
    bundle = clplace.Bundle(model)
    bundle.attach(write_adapter(tmp_path / "lora", factors, "f4", r=1, lora_alpha=1))
    assert_same(bundle, model)


EMBED, HEAD = "model.embed_tokens.weight", "lm_head.weight"
OLD, NEW, A, B = draw(6, 4), draw(6, 4), draw(2, 6), draw(4, 2)
MERGED = OLD + (B @ A).T
ON_EMBED = {"model.embed_tokens.lora_embedding_A": A, "model.embed_tokens.lora_embedding_B": B}
ON_HEAD = {"lm_head.lora_A.weight": B.T.copy(), "lm_head.lora_B.weight": A.T.copy()}
BASES = {"model.embed_tokens.base_layer.weight": OLD, "lm_head.base_layer.weight": OLD}
TIED, ENSURED = {"tie_word_embeddings": True}, {"ensure_weight_tying": True}
CAUSAL, FEATURES = {"task_type": "CAUSAL_LM"}, {"task_type": "FEATURE_EXTRACTION"}


def check_tied_merge(
    folder: Path, model: Tensors, config: Any, adapter: Tensors, keys: Any, expected: Tensors | str
) -> None:
    """`expected` is the new model, or a part of the refusal."""
    save_file({name: w.astype("f4") for name, w in model.items()}, folder / "model.safetensors")
    if config is not None:
        (folder / "config.json").write_text(json.dumps(config))
    lora = write_adapter(folder / "lora", adapter, "f4", r=2, lora_alpha=2, **keys)
    arguments = (folder, "--adapter", lora, folder / "out.safetensors")
    if isinstance(expected, str):
        assert expected in refusal(folder, *arguments)
    else:
        run("merge", *arguments)
        assert_same(
            load_file(arguments[-1]), {name: w.astype("f4") for name, w in expected.items()}
        )


@pytest.mark.slow
@pytest.mark.parametrize("names", [[EMBED], [EMBED, HEAD]])
@pytest.mark.parametrize(
    ("adapter", "keys", "expected"),
    [
        (ON_EMBED, {}, "the head too"),
        (ON_HEAD, {}, "the embedding too"),
        (ON_EMBED | ON_HEAD | BASES, {}, "the head too"),
        (ON_EMBED | BASES, {}, "the head too"),
        ({EMBED: NEW}, {"modules_to_save": ["embed_tokens"]}, "the head too"),
        ({HEAD: NEW}, {"modules_to_save": ["lm_head"]}, "the embedding too"),
        ({EMBED: NEW, HEAD: OLD}, {"modules_to_save": ["embed_tokens", "lm_head"]}, "the head too"),
        ({EMBED: NEW, HEAD: NEW}, {}, NEW),
        ({EMBED: NEW, HEAD: NEW}, ENSURED, NEW),
        ({EMBED: NEW}, ENSURED, NEW),
        ({EMBED: NEW, HEAD: OLD}, ENSURED, "the head too"),
        (ON_EMBED, ENSURED, MERGED),
        (ON_EMBED, ENSURED | {"peft_version": "0.18.1"}, "the head too"),
        ({EMBED: NEW}, ENSURED | {"peft_version": "0.18.1"}, NEW),
        (ON_EMBED | ON_HEAD, ENSURED | {"peft_version": "0.19.0"}, MERGED),
        (ON_EMBED | ON_HEAD | BASES, ENSURED, MERGED),
        (ON_EMBED | ON_HEAD | {"lm_head.lora_B.weight": A.reshape(6, 2)}, ENSURED, "the head too"),
        (ON_EMBED | ON_HEAD, ENSURED | {"alpha_pattern": {"lm_head": 4}}, "the head too"),
        (ON_HEAD, ENSURED, "the embedding too"),
    ],
)
def test_a_tied_model_takes_only_what_changes_both_alike(
    tmp_path: Path, names: list[str], adapter: Tensors, keys: Any, expected: Array | str
) -> None:
    result = expected if isinstance(expected, str) else dict.fromkeys(names, expected)
    check_tied_merge(tmp_path, dict.fromkeys(names, OLD), TIED, adapter, keys, result)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("head", "config", "keys", "is_tied"),
    [
        (None, {}, {}, True),
        (None, {"text_config": TIED, "tie_word_embeddings": False}, {}, True),
        (None, None, {"task_type": "CAUSAL_LM"}, True),
        (None, None, {"auto_mapping": {"base_model_class": "GPT2LMHeadModel"}}, True),
        (OLD, {}, {}, True),
        (None, None, {}, True),
        (None, None, FEATURES, False),
        (None, TIED | {"architectures": ["LlamaForCausalLM"]}, FEATURES, True),
        (None, {"architectures": ["GemmaForCausalLM"]}, FEATURES, True),
        (None, TIED | {"architectures": ["BertForMaskedLM"]}, FEATURES, False),
        (None, TIED | {"architectures": ["BertModel"]}, {}, False),
        (None, TIED, {"task_type": "SEQ_CLS"}, False),
        (None, TIED, {"auto_mapping": {"base_model_class": "XLMRobertaModel"}}, False),
        (NEW, {}, {}, False),
        (OLD, None, {"task_type": "CAUSAL_LM"}, False),
        (OLD, {"tie_word_embeddings": False}, ENSURED, False),
    ],
)
def test_a_tie_is_known_from_the_config_the_weights_or_the_task(
    tmp_path: Path, head: Array | None, config: Any, keys: Any, is_tied: bool
) -> None:
    model = {EMBED: OLD} | ({} if head is None else {HEAD: head})
    expected = "tie_word_embeddings" if is_tied else model | {EMBED: MERGED}
    check_tied_merge(tmp_path, model, config, ON_EMBED, keys, expected)


def on_embedding(module: str) -> Tensors:
    return {f"{module}.lora_embedding_A": A, f"{module}.lora_embedding_B": B}


@pytest.mark.parametrize("config", [TIED, {}, None])
@pytest.mark.parametrize("adapter", [ON_HEAD, {HEAD: NEW}])
def test_a_model_that_stores_only_its_head_is_tied(
    tmp_path: Path, config: Any, adapter: Tensors
) -> None:
    check_tied_merge(tmp_path, {HEAD: OLD}, config, adapter, CAUSAL, "the embedding too")


ODD, ODD_HEAD, SIZED = "net.w.weight", "net.out.weight", TIED | {"vocab_size": 6}
ON_ODD_HEAD = {key.replace("lm_head", "net.out"): value for key, value in ON_HEAD.items()}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "config", "adapter", "expected"),
    [
        ([ODD], TIED, on_embedding("net.w"), "the head too"),
        ([ODD], {}, on_embedding("net.w"), "the head too"),
        ([ODD], None, on_embedding("net.w"), "the head too"),
        ([ODD], SIZED, {ODD: NEW}, "the head too"),
        (["net.embedding.weight"], TIED, {"net.embedding.weight": NEW}, "the head too"),
        ([ODD, HEAD], TIED, ON_HEAD, "the embedding too"),
        ([EMBED, ODD_HEAD], SIZED, ON_ODD_HEAD, "the embedding too"),
        ([ODD, HEAD], SIZED, {ODD: NEW, HEAD: NEW}, {ODD: NEW, HEAD: NEW}),
        ([ODD, ODD_HEAD], SIZED, {ODD: NEW, ODD_HEAD: NEW}, {ODD: NEW, ODD_HEAD: NEW}),
        ([ODD, HEAD], {"tie_word_embeddings": False}, ON_HEAD, {HEAD: MERGED}),
        (["net.embedding.weight", HEAD], None, ON_HEAD, {HEAD: MERGED}),
        ([EMBED, "wpe.weight"], SIZED, on_embedding("wpe"), {"wpe.weight": MERGED}),
        ([EMBED, "h.0.weight"], SIZED, {"h.0.weight": NEW}, {"h.0.weight": NEW}),
    ],
)
def test_a_tie_holds_whatever_the_weights_are_called(
    tmp_path: Path, names: list[str], config: Any, adapter: Tensors, expected: Tensors | str
) -> None:
    model = dict.fromkeys(names, OLD)
    result = expected if isinstance(expected, str) else model | expected
    check_tied_merge(tmp_path, model, config, adapter, CAUSAL, result)


@pytest.mark.parametrize("module", ["model.embed_tokens", "embeddings.word_embeddings", "items"])
def test_with_no_config_and_no_task_only_a_decoders_embedding_is_unclear(
    tmp_path: Path, module: str
) -> None:
    name = f"{module}.weight"
    expected = "set task_type" if name == EMBED else {name: MERGED}
    check_tied_merge(tmp_path, {name: OLD}, None, on_embedding(module), {}, expected)


def test_ensure_weight_tying_does_not_reach_gpt2_as_in_peft(tmp_path: Path) -> None:
    adapter = {"transformer.wte.weight": NEW}
    check_tied_merge(tmp_path, {"wte.weight": OLD}, {}, adapter, ENSURED, "the head too")


def raw_tensors(*paths: Path) -> dict[str, Any]:
    return {name: raw for path in paths for name, raw in safetensors.deserialize(path.read_bytes())}


def test_shards_are_joined_and_cut_with_every_bit_and_the_metadata(tmp_path: Path) -> None:
    types = ["bool", "u1", "i2", "f8", "c8", "i8", ml_dtypes.float8_e4m3fn, *FLOATS]
    tensors = {
        f"module.é{i}": np.frombuffer(RANDOM.bytes(3 * np.dtype(dtype).itemsize), dtype)
        for i, dtype in enumerate(types)
    }
    tensors |= {"scalar": np.array(7), "none": np.zeros((3, 0)), "deep": np.ones((1,) * 9, "f2")}
    places = {name: f"part{i % 3}.safetensors" for i, name in enumerate(tensors)}
    for shard in set(places.values()):
        part = {name: value for name, value in tensors.items() if places[name] == shard}
        save_file(part, tmp_path / shard, {"format": "pt", shard: '"\n\0'})
    index = {"metadata": {"total_parameters": 32}, "weight_map": places}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps(index))
    stored = raw_tensors(*tmp_path.glob("part*"))
    expected = {name.removeprefix("module."): raw for name, raw in stored.items()}

    joined = tmp_path / "joined.safetensors"
    assert run("merge", tmp_path, joined)["devices"] == []
    assert raw_tensors(joined) == expected
    data = joined.read_bytes()
    length = int.from_bytes(data[:8], "little")
    header = json.loads(data[8 : 8 + length])
    assert header["__metadata__"] == {"format": "pt"} | dict.fromkeys(places.values(), '"\n\0')
    for name, value in tensors.items():
        assert (
            length + header[name.removeprefix("module.")]["data_offsets"][0]
        ) % value.itemsize == 0

    report = run("merge", tmp_path, "--shard-size", 30, tmp_path / "cut.safetensors")
    new_index, *shards = map(Path, report["written"])
    assert raw_tensors(*shards) == expected
    size = sum(value.nbytes for value in tensors.values())
    assert json.loads(new_index.read_text()) == {
        "metadata": {"total_size": size, "total_parameters": 32},
        "weight_map": {name: shard.name for shard in shards for name in raw_tensors(shard)},
    }
    listed = {item["name"]: item["shape"] for item in run("inspect", new_index)["tensors"]}
    assert listed == {name: raw["shape"] for name, raw in expected.items()}
