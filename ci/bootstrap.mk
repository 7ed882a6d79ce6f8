# configs/bootstrap/tcc.json names this directory, and pins what it holds.
TCC_SOURCE := build/tcc-source

.PHONY: tcc-source bootstrap test-tcc reference-bootstrap

tcc-source: ## Download Debian's source of tcc, and install the parents that build it
	@ci/install-packages build bootstrap
	@test -d $(TCC_SOURCE) || ci/fetch-source tcc=0.9.27+git20200814.62c30a4a-1 $(TCC_SOURCE)

bootstrap: tcc-source ## Bootstrap tcc from three parents; ARGS="--parent gcc" passes options
	@$(MAKE) --no-print-directory -j$(JOBS) all
	$(BUILD)/rcec bootstrap configs/bootstrap/tcc.json $(ARGS)

test-tcc: tcc-source ## Test the bootstrap of tcc, also with an altered parent
	@$(MAKE) --no-print-directory test TESTS=harness/tests/tcc/bootstrap.bats

reference: $(if $(EXPERIMENTS),,reference-bootstrap)

reference-bootstrap: all tcc-source ## Make the reference record of that bootstrap again
	rm -rf $(BUILD)/reference/bootstrap
	$(BUILD)/rcec bootstrap configs/bootstrap/tcc.json --out $(BUILD)/reference/bootstrap
	rm -rf results/reference/bootstrap $(BUILD)/reference/bootstrap/logs
	mkdir -p results/reference
	mv $(BUILD)/reference/bootstrap results/reference
