# Fuzzing under ASan and UBSan. It is slow, so it stays outside CI.

FORMATS ?= elf ar tar cpio zip compressed wasm beam plain
FUZZ_SECONDS ?= 300
FUZZ := $(BUILD)/fuzz
FUZZ_FLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_SOURCES := $(filter harness/util/% harness/format/% harness/diff/%,$(SOURCES)) \
	harness/cli/diff_print.c harness/tests/support/diff_invariants.c harness/tests/fuzz/diff_fuzz.c
FUZZ_OBJECTS := $(FUZZ_SOURCES:%.c=$(FUZZ)/%.o) $(BUILD)/embedded.o

.PHONY: fuzz

fuzz: ## Fuzz each parser for five minutes; FORMATS="zip elf" picks some
	@ci/install-packages build test fuzz
	@$(MAKE) --no-print-directory -j$(JOBS) $(FUZZ)/diff_fuzz
	@ci/run-fuzzers $(FUZZ) $(FUZZ_SECONDS) $(FORMATS)

$(FUZZ)/diff_fuzz: $(FUZZ_OBJECTS)
	@echo "  LINK $@"
	@clang-22 $(FUZZ_FLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBRARY_LIBS)

$(FUZZ)/%.o: %.c | prerequisites
	@echo "  CC   $<"
	@mkdir -p $(@D)
	@clang-22 $(DIALECT) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

-include $(FUZZ_OBJECTS:.o=.d)
