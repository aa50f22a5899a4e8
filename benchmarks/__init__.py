"""Measurements beside peers. docs/performance.md holds their results and their method."""
