"""A model's price: the user's own, or else its public provider's."""

import math

from promptls.runner.costs.listed import Price, listed_price, listing_of
from promptls.runner.costs.tokens import Tokens
from promptls.runner.models.choosing import model_entries, read_user_settings, user_settings_path
from promptls.runner.models.endpoint import Endpoint
from promptls.runner.models.entries import heading_of
from promptls.runner.models.model import Model
from promptls.runner.results.record import PriceListing

_PRICED_TOKENS = 1_000_000


def price_of(name: str, listing: PriceListing | None) -> Price | None:
    """None if it is unknown. Raises RunError if the user settings cannot be read."""
    entry = model_entries(read_user_settings()).get(name)
    own = entry.price if entry else None
    if own is None:
        return listed_price(listing) if listing else None

    def dollars(tokens: Tokens) -> float:
        return (tokens.input * own.input + tokens.output * own.output) / _PRICED_TOKENS

    return Price(dollars, "the price in the user settings")


def price_of_model(model: Model) -> Price | None:
    """Of one that is about to be asked."""
    return price_of(model.name, listing_of_model(model))


def listing_of_model(model: Model) -> PriceListing | None:
    """None for a local model, and for one on a server that is no known provider's."""
    return listing_of(model.url, model.sent_name) if isinstance(model, Endpoint) else None


def how_to_price(name: str) -> str:
    """Advice for a model that has no price."""
    return (
        "Add `price = { input = …, output = … }`, in dollars for a million tokens, "
        f"under {heading_of(name)} in {user_settings_path()}"
    )


def dollars_text(dollars: float) -> str:
    """In cents, or with two digits that are not 0 where that takes more."""
    decimals = max(2, 1 - math.floor(math.log10(dollars))) if dollars > 0 else 2
    return f"${dollars:,.{decimals}f}"
