SANITIZED := $(BUILD)/sanitized
SANITIZER_LOGS := $(SANITIZED)/logs

.PHONY: stress test-golden test-sanitized

stress: ## Run the slow tests: kills at random moments, and ten times the usual size
	@$(MAKE) --no-print-directory test TESTS="$(wildcard harness/tests/stress/*.bats)"

test-golden: ## Compare the records of the test projects with their golden summaries
	@$(MAKE) --no-print-directory test TESTS=harness/tests/golden/golden.bats

# A report from a process whose status no test reads, such as a supervisor, still lands in the logs.
test-sanitized: ## Run every test under ASan and UBSan, leaks included
	@rm -rf $(SANITIZER_LOGS)
	@mkdir -p $(SANITIZER_LOGS)
	@for name in configs corpora ci Makefile; do ln -sfn "$$PWD/$$name" $(BUILD)/$$name; done
	@status=0; options="exitcode=99:log_path=\"$$(realpath $(SANITIZER_LOGS))/report\""; \
		ASAN_OPTIONS="$$options" UBSAN_OPTIONS="$$options:print_stacktrace=1" \
		$(MAKE) --no-print-directory test BUILD=$(SANITIZED) \
		CFLAGS="-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all" || status=$$?; \
	if grep -rE -A25 'ERROR: |runtime error' $(SANITIZER_LOGS); then status=1; fi; exit $$status
