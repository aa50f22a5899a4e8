# Included by the root Makefile, so paths start at the repository's root.

.PHONY: mutate

# As in: make mutate AREA=gate SAMPLE=200 SEED=3
mutate: $(VENV)/installed-mutate
	$(BIN)/python -m tests.mutation.run $(AREA) $(SAMPLE:%=--sample %) $(SEED:%=--seed %) $(JOBS:%=--jobs %)
