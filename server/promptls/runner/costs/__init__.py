"""Money: what a model charges, what a run may cost, and the limit on what it spends."""
