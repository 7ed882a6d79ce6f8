# Each file that passes leaves a stamp, so a second `make lint` checks only what changed.

SCRIPTS = $(shell grep -rlE '^\#!.*\b(bash|sh|bats)$$|^\# shellcheck shell=' .ci ci corpora harness report-gen)
# The audits' programs are wrong on purpose, or are parts that a generator completes.
AUDITED_C := $(wildcard $(addsuffix /*/*.[ch],corpora/faults-* corpora/conformance-* corpora/kernels-*))
LINTED_C := $(ALL_C) $(filter-out $(AUDITED_C),$(wildcard corpora/*/*/*.[ch]))
# These include headers that their builds generate, so clang-tidy cannot read them.
FORMATTED_C := $(LINTED_C) $(sort $(shell find harness -path '*/cases/*.[ch]'))
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/lint/%.tidy,$(filter %.c,$(LINTED_C)))
STRICT_OBJECTS := $(SOURCES:%.c=$(BUILD)/lint/%.o)

.PHONY: lint lint-checks format

lint: ## Check format, clang-tidy, warnings, shell, Python and the direction of includes
	@ci/install-packages build lint
	@$(MAKE) --no-print-directory -k -j$(JOBS) lint-checks

lint-checks: $(TIDY_STAMPS) $(STRICT_OBJECTS)
	@clang-format-22 --dry-run --Werror $(FORMATTED_C)
	@shellcheck -x $(SCRIPTS)
	@ci/lint-python $(BUILD)/python-tools
	@ci/check-includes
	@ci/check-cycles
	@echo "lint: clean"

format: ## Rewrite all C in the project's format
	@clang-format-22 -i $(FORMATTED_C)

# clang-tidy checks the other architecture's files with that C library's headers, warnings included.
$(BUILD)/lint/harness/trace/arch/$(OTHER_ARCHITECTURE)/%.tidy: DIALECT += --target=$(OTHER_ARCHITECTURE)-linux-gnu \
	-isystem /usr/$(OTHER_ARCHITECTURE)-linux-gnu/include $(WARNINGS) -Werror

$(BUILD)/lint/%.tidy: %.c .clang-tidy
	@mkdir -p $(@D)
	@clang-22 $(DIALECT) -MM -MP -MT $@ -MF $@.d $<
	@clang-tidy-22 --quiet $< -- $(DIALECT) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

# Each compiler has warnings of its own.
$(BUILD)/lint/%.o: %.c
	@mkdir -p $(@D)
	@clang-22 $(DIALECT) $(WARNINGS) -Werror -fsyntax-only $<
	@$(COMPILE) $(WARNINGS) -Werror -c -o $@ $<

-include $(TIDY_STAMPS:=.d) $(STRICT_OBJECTS:.o=.d)
