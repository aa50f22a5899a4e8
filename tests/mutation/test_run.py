"""How `make mutate` counts."""

from tests.mutation.run import summary


def test_only_a_failed_test_kills():
    fates = dict(enumerate(["killed", "killed", "timeout", "no tests", "survived"]))
    assert summary("gate", fates, 1000) == (
        "gate: 40.0% killed, of 5 tried among 1,000 (2 killed, 1 timeout, 1 no tests, 1 survived)"
    )
