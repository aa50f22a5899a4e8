"""An inline image is large, and many requests send it. So names and rows hold a reference to it."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from promptls.language.messages import Image, Message, images_in, with_images

_PREFIX = "image:"


@lru_cache(maxsize=32)
def reference_to(url: str) -> str:
    """Of a `data:` URL. No message can hold such a URL itself, since its scheme is refused."""
    return _PREFIX + hashlib.sha256(url.encode(errors="surrogatepass")).hexdigest()[:32]


def with_references(messages: Sequence[Message]) -> Sequence[Message]:
    """With a reference in place of each inline image."""
    if all(isinstance(message.content, str) for message in messages):
        return messages
    return with_images(messages, lambda url: Image(reference_to(url) if Image(url).is_inline else url))


def inline_images(messages: Sequence[Message]) -> dict[str, Image]:
    """By their references."""
    return {reference_to(image.url): image for image in images_in(messages) if image.is_inline}


def json_with_references(value: Any, images: Mapping[str, Image]) -> Any:
    """A table may hold an image itself, and then a variant's text and values do too."""
    if isinstance(value, dict):
        return {key: json_with_references(inner, images) for key, inner in value.items()}
    if isinstance(value, list):
        return [json_with_references(inner, images) for inner in value]
    if isinstance(value, str):
        for reference, image in images.items():
            value = value.replace(image.url, reference)
    return value


def comparable(value: Any) -> Any:
    """Equal for a case's values, and for those values as a row stores them."""
    if isinstance(value, dict):
        return {key: comparable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(comparable, value))
    return reference_to(value) if isinstance(value, str) and Image(value).is_inline else value
