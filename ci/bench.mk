.PHONY: bench reference

bench: ## Measure every speed target into results/bench; BENCH="diff check" picks groups
	@ci/install-packages build test bench
	@$(MAKE) --no-print-directory -j$(JOBS) all
	python3 -B ci/bench/main.py $(BUILD)/rcec $(BUILD)/bench results/bench/bench.json $(BENCH)

# Each run is made beside the old one, which it replaces only once it is whole.
reference: all ## Make the reference runs again; EXPERIMENTS="e1" picks some
	@set -e; for name in $(or $(EXPERIMENTS),e1 e1-extended sensitivity e2 e3); do \
		$(BUILD)/rcec run $$name --label reference --resume --out $(BUILD)/reference/$$name; \
		mkdir -p results/reference; \
		rm -rf results/reference/$$name; \
		mv $(BUILD)/reference/$$name results/reference/$$name; \
	done
