"""What bytes a tokenizer's tokens stand for."""

import json

import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from promptls.guide import Vocabulary


def test_byte_level_tokens_spell_the_text_again():
    pieces = {piece: number for number, piece in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}
    tokenizer = Tokenizer(models.BPE(pieces, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|end|>"])
    tokenizer.add_tokens(["日本"])
    tokens = Vocabulary.from_tokenizer(tokenizer).tokens
    text = "a é\t\n\x00\x7f\xad😀 日本"
    assert b"".join(tokens[each] for each in tokenizer.encode(text).ids) == text.encode()
    assert tokens[tokenizer.token_to_id("<|end|>")] == b""


def test_sentencepiece_with_byte_fallback():
    pieces = {"<unk>": 0, "▁a": 1, "<0xE2>": 2, "▁▁": 3}
    tokenizer = Tokenizer(models.BPE(pieces, [], unk_token="<unk>", byte_fallback=True))
    tokenizer.decoder = decoders.Sequence(
        [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    )
    assert Vocabulary.from_tokenizer(tokenizer).tokens == (b"", b" a", b"\xe2", b"  ")


def test_a_folder_names_its_end_token(tmp_path):
    tokenizer = Tokenizer(models.Unigram([("<unk>", 0.0), ("▁é", -1.0), ("<0xE2>", -2.0)], 0))
    tokenizer.decoder = decoders.Metaspace()
    tokenizer.add_special_tokens(["</s>"])
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    with pytest.raises(ValueError, match="pass eos_token_id"):
        Vocabulary.from_pretrained(tmp_path)
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"eos_token": "</s>"}))
    vocabulary = Vocabulary.from_pretrained(tmp_path)
    assert vocabulary.tokens == (b"", " é".encode(), b"<0xE2>", b"")
    assert vocabulary.eos_token_ids == (3,)


def test_wordpiece_is_refused_by_name():
    tokenizer = Tokenizer(models.WordPiece({"[UNK]": 0, "##a": 1}))
    tokenizer.decoder = decoders.WordPiece()
    with pytest.raises(ValueError, match="WordPiece is not supported"):
        Vocabulary.from_tokenizer(tokenizer)
