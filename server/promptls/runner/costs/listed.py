"""Public providers' prices, from the data that the package genai-prices ships. Nothing is fetched.

The package takes a while to import, so only a model on a public `https:` address loads it.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from promptls.runner.costs.tokens import Tokens
from promptls.runner.results.record import PriceListing

if TYPE_CHECKING:
    from genai_prices.types import Provider

_HOSTS_OF_OWN_SERVERS = ("modal",)  # anyone may serve any model there, and pays by the hour


class Price(NamedTuple):
    """What a model charges."""

    dollars: Callable[[Tokens], float]  # for one request
    source: str  # for people to read


def listing_of(url: str, sent_name: str) -> PriceListing | None:
    """The address alone tells the provider, since any server may take a well-known model's name."""
    parts = urlsplit(url)
    if parts.scheme != "https":
        return None
    origin = f"https://{parts.hostname}"
    for provider in _providers():
        match = re.match(provider.api_pattern, origin + parts.path)
        if match and _covers_the_host(match[0], origin) and provider.id not in _HOSTS_OF_OWN_SERVERS:
            return PriceListing(provider.id, sent_name)
    return None


def listed_price(listing: PriceListing) -> Price | None:
    """Today's, with no discount for cached input."""
    providers = _providers()
    provider = next((each for each in providers if each.id == listing.provider), None)
    model = provider.find_model(listing.model, all_providers=providers) if provider else None
    if provider is None or model is None:
        return None
    from genai_prices import Usage, __version__

    prices = model.get_prices(datetime.now(UTC))
    if prices.input_mtok is None or prices.output_mtok is None:
        return None

    @cache
    def dollars(tokens: Tokens) -> float:
        usage = Usage(input_tokens=tokens.input, output_tokens=tokens.output)
        return float(prices.calc_price(usage)["total_price"])

    return Price(dollars, f"{provider.name}'s price for {model.id} in genai-prices {__version__}")


def _providers() -> list["Provider"]:
    """The package comes with the extras for servers, and a report needs none of them."""
    try:
        from genai_prices.data import providers
    except ModuleNotFoundError:
        return []
    return providers


def _covers_the_host(matched: str, origin: str) -> bool:
    """A pattern matches any address that starts like it. Some leave out only the top-level domain."""
    rest = origin[len(matched) :]
    return not rest or (matched.endswith(".") and "." not in rest)
