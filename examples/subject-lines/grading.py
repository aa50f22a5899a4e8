"""The score of subject.prompt."""

MOST_WORDS = 8


def telling_and_short(reply: str, case: dict[str, str]) -> tuple[float, str]:
    """The share of the case's key words that the reply has, less for each word too many."""
    wanted = case["key_words"].split()
    missing = [word for word in wanted if word not in reply.lower()]
    length = len(reply.split())
    score = (1 - len(missing) / len(wanted)) * MOST_WORDS / max(length, MOST_WORDS)
    return score, f"{length} words, missing: {', '.join(missing) or 'nothing'}"
