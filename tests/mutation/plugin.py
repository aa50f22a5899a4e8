"""A mutant is dead at its first failure, so Hypothesis need not shrink that."""

from hypothesis import Phase, settings


def pytest_configure():
    settings.register_profile("mutation", settings.default, phases=[Phase.explicit, Phase.generate])
    settings.load_profile("mutation")
