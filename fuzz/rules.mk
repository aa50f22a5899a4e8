FUZZ_SECONDS ?= 180

.PHONY: fuzz hard-input

fuzz: $(VENV)/installed-fuzz
	$(BIN)/python -m fuzz.features -max_total_time=$(FUZZ_SECONDS)

hard-input: $(VENV)/installed-dev
	$(BIN)/python -m fuzz.hard_input --growth
