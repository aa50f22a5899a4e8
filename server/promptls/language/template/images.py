"""Turns the `url` of an image into what is sent. Nothing is ever fetched."""

import re
from pathlib import Path

from promptls.language.files import BadFile, File, Reader
from promptls.language.messages import Image
from promptls.syntax.problem import quote

MAX_IMAGE_BYTES = 20 * 1024 * 1024
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*):")
_TOO_LARGE = f"it is larger than the limit of {MAX_IMAGE_BYTES >> 20} MiB for an image"
_SIGNATURES = {
    "png": rb"\x89PNG\r\n\x1a\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"(?s)RIFF....WEBP",
}


def image_at(url: str, reader: Reader | None, folder: Path | None = None) -> Image:
    """Without a reader no path is taken, as for a value that an application gave. Raises BadFile."""
    try:
        if scheme := _SCHEME.match(url):
            return _from_url(url, scheme[1].lower())
        if reader is None:
            raise BadFile("a value that is given to `load` cannot name a file. Pass an https: or a data: URL")
        if not url:
            raise BadFile("it is empty")
        file = reader.read(url, folder)
        return Image(file.summary(_data_url), reader.shown(file.path))
    except BadFile as reason:
        raise BadFile(f"Cannot use {quote(url, 80)} as an image: {reason}") from None


def _from_url(url: str, scheme: str) -> Image:
    if scheme not in ("https", "data"):
        raise BadFile("a URL must start with https: or data:")
    if (len(url) - url.find(",", 0, 200) - 1) * 3 // 4 > MAX_IMAGE_BYTES + 2:  # base64 pads up to two bytes
        raise BadFile(_TOO_LARGE)
    return Image(url)


def _data_url(file: File) -> str:
    from base64 import b64encode  # most prompts have no image

    kind = next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, file.content)), None)
    if kind is None:
        raise BadFile("it is no PNG, JPEG, GIF or WebP")
    if len(file.content) > MAX_IMAGE_BYTES:
        raise BadFile(_TOO_LARGE)
    return f"data:image/{kind};base64,{b64encode(file.content).decode()}"
