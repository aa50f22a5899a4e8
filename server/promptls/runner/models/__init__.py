"""The ways to reach a model, and the choice among them."""
