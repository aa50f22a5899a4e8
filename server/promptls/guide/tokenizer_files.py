"""Reads what bytes each token stands for, from Hugging Face's `tokenizer.json`."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from promptls.extras import needing_extra

_BYTE_TOKEN = re.compile(r"<0x([0-9A-Fa-f]{2})>")
# Byte-level tokenizers spell a printable byte as itself, and the others as the characters from U+0100 on.
_PRINTABLE = {*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)}
_BYTE_OF_CHARACTER = {byte: byte for byte in _PRINTABLE} | dict(
    enumerate(sorted(set(range(0x100)) - _PRINTABLE), 0x100)
)


def read_json(model: str | Path, name: str) -> Any:
    """A file of a model, which is a folder or a name on the hub. Raises OSError if there is none."""
    if Path(model).is_dir():
        return json.loads(Path(model, name).read_bytes())
    with needing_extra("guide", "A tokenizer from the hub"):
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError, HFValidationError
    try:
        return json.loads(Path(hf_hub_download(str(model), name)).read_bytes())
    except (EntryNotFoundError, HFValidationError) as error:
        raise FileNotFoundError(f"cannot get {name} of {model}: {error}") from error


def find_eos_token_ids(model: str | Path, tokenizer: Any) -> int | list[int]:
    for name in "generation_config.json", "config.json", "tokenizer_config.json":
        try:
            config = read_json(model, name)
        except FileNotFoundError:
            continue
        if (found := config.get("eos_token_id")) is not None:
            return found if isinstance(found, int) else list(found)
        named = config.get("eos_token")
        named = named.get("content") if isinstance(named, dict) else named
        if found := [each["id"] for each in tokenizer.get("added_tokens", ()) if each["content"] == named]:
            return list(found)
    raise ValueError(f"{model} names no end-of-sequence token: pass eos_token_id")


def token_bytes(tokenizer: Any) -> list[bytes]:
    """By id. A special token has none."""
    decode, pieces = _decoder(tokenizer.get("decoder")), tokenizer["model"]["vocab"]
    if isinstance(pieces, list):  # Unigram: pairs of a piece and its score
        pieces = {number: piece for number, (piece, _) in enumerate(pieces)}
    else:
        pieces = {number: piece for piece, number in pieces.items()}
    added = {each["id"]: each for each in tokenizer.get("added_tokens", ())}
    tokens = [b""] * (max([*pieces, *added], default=-1) + 1)
    unknown = tokenizer["model"].get("unk_token")
    for number, piece in pieces.items():
        tokens[number] = b"" if piece == unknown else decode(piece)
    for number, entry in added.items():
        tokens[number] = b"" if entry["special"] else decode(entry["content"])
    if (number := tokenizer["model"].get("unk_id")) is not None:
        tokens[number] = b""
    return tokens


def _from_byte_level(piece: str) -> bytes:
    try:
        return piece.translate(_BYTE_OF_CHARACTER).encode("latin-1")
    except UnicodeEncodeError:
        return piece.encode()  # an added token, which is plain text


def _decoder(description: Any) -> Callable[[str], bytes]:
    steps = {step["type"]: step for step in description.get("decoders", [description])} if description else {}
    if steps.keys() == {"ByteLevel"}:
        return _from_byte_level
    # Fuse and Strip act on the whole text: they join the tokens, and drop a space at its start.
    kinds = steps.keys() - {"Fuse", "Strip", "ByteFallback"}
    if kinds == {"Metaspace"}:
        mark, space = steps["Metaspace"]["replacement"], " "
    elif kinds == {"Replace"} and "String" in steps["Replace"]["pattern"]:
        mark, space = steps["Replace"]["pattern"]["String"], steps["Replace"]["content"]
    else:
        raise ValueError(
            f"a tokenizer with the decoder {' + '.join(steps) or 'null'} is not supported: "
            "only byte-level and SentencePiece tokens stand for fixed bytes"
        )
    has_byte_tokens = "ByteFallback" in steps

    def decode(piece: str) -> bytes:
        if has_byte_tokens and (byte := _BYTE_TOKEN.fullmatch(piece)):
            return bytes.fromhex(byte[1])
        return piece.replace(mark, space).encode()

    return decode
