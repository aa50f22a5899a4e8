"""What bytes a tokenizer's tokens stand for.

Tokenizers are built from their JSON, which `tokenizers` reads alike before and after its version 1.
"""

import json

import pytest
from tokenizers import Tokenizer

from promptls.guide import Vocabulary

BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}


def added(number, content, special):
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return {"id": number, "content": content, "special": special, **flags}


def tokenizer_of(model, decoder, **parts):
    description = {"version": "1.0", "added_tokens": [], "model": model, "decoder": decoder, **parts}
    return Tokenizer.from_str(json.dumps(description))


def test_byte_level_tokens_spell_the_text_again():
    alphabet = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x144)]
    tokenizer = tokenizer_of(
        {"type": "BPE", "vocab": {chr(each): number for number, each in enumerate(alphabet)}, "merges": []},
        BYTE_LEVEL,
        pre_tokenizer=BYTE_LEVEL,
        added_tokens=[added(256, "<|end|>", special=True), added(257, "日本", special=False)],
    )
    tokens = Vocabulary.from_tokenizer(tokenizer).tokens
    encoder = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    text = "a é\t\n\x00\x7f\xad😀 日本"
    assert b"".join(tokens[each] for each in encoder.encode(text).ids) == text.encode()
    assert tokens[256:] == (b"", "日本".encode())


def test_sentencepiece_with_byte_fallback():
    pieces = {"<unk>": 0, "▁a": 1, "<0xE2>": 2, "▁▁": 3}
    steps = [
        {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
        {"type": "ByteFallback"},
        {"type": "Fuse"},
        {"type": "Strip", "content": " ", "start": 1, "stop": 0},
    ]
    tokenizer = tokenizer_of(
        {"type": "BPE", "vocab": pieces, "merges": [], "unk_token": "<unk>", "byte_fallback": True},
        {"type": "Sequence", "decoders": steps},
    )
    assert Vocabulary.from_tokenizer(tokenizer).tokens == (b"", b" a", b"\xe2", b"  ")


def test_a_folder_names_its_end_token(tmp_path):
    tokenizer_of(
        {"type": "Unigram", "vocab": [["<unk>", 0.0], ["▁é", -1.0], ["<0xE2>", -2.0]], "unk_id": 0},
        {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True},
        added_tokens=[added(3, "</s>", special=True)],
    ).save(str(tmp_path / "tokenizer.json"))
    with pytest.raises(ValueError, match="pass eos_token_id"):
        Vocabulary.from_pretrained(tmp_path)
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"eos_token": "</s>"}))
    vocabulary = Vocabulary.from_pretrained(tmp_path)
    assert vocabulary.tokens == (b"", " é".encode(), b"<0xE2>", b"")
    assert vocabulary.eos_token_ids == (3,)


def test_wordpiece_is_refused_by_name():
    model = {"type": "WordPiece", "vocab": {"[UNK]": 0, "##a": 1}, "unk_token": "[UNK]"}
    tokenizer = tokenizer_of(
        model | {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100},
        {"type": "WordPiece", "prefix": "##", "cleanup": True},
    )
    with pytest.raises(ValueError, match="WordPiece is not supported"):
        Vocabulary.from_tokenizer(tokenizer)


def test_what_cannot_describe_its_tokens_is_refused_by_name():
    with pytest.raises(TypeError, match=r"cannot read the tokens of a str.*from_pretrained"):
        Vocabulary.from_tokenizer("openai-community/gpt2")
