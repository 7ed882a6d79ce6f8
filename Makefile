# `make` builds build/rcec and installs nothing. `make help` lists the other targets.

BUILD ?= build
CFLAGS ?= -O2 -g
JOBS := $(shell nproc)
# The shell sets this to make's own path, which records would then hide as an inherited value.
unexport _

LIBRARIES := glib-2.0 jansson libcrypto libelf libdw libarchive zlib libzstd liblzma libseccomp
# Deferred, so that the targets which install these libraries can start without them.
LIBRARY_CFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
# The shared libarchive loads libxml2 and ICU, which nearly doubles the time of a small diff.
# Where there is no static one, pass ARCHIVE_LIBS=-larchive.
ARCHIVE_LIBS ?= -Wl,--gc-sections -l:libarchive.a
# Only E3 needs these, so no other command should wait for them to load.
EXACT_LIBS ?= -l:libmpfr.a -l:libgmp.a
LIBRARY_LIBS = -Wl,--as-needed $(ARCHIVE_LIBS) $(EXACT_LIBS) \
	$(shell pkg-config --libs $(filter-out libarchive,$(LIBRARIES))) -lbz2 -lm

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wmissing-prototypes \
	-Wwrite-strings -Wvla -Wzero-as-null-pointer-constant
# On AArch64, clang would otherwise fuse the multiplications and additions of rcec's own arithmetic.
DIALECT = -std=c23 -ffp-contract=off -D_GNU_SOURCE -Iharness -I. $(LIBRARY_CFLAGS)
COMPILE = $(CC) $(DIALECT) -ffile-prefix-map="$$PWD"=. $(CPPFLAGS) $(CFLAGS) -MMD -MP
OLD_COMPILER := \#if __GNUC__ < 16 && __clang_major__ < 19;\#error;\#endif

ALL_C := $(sort $(shell find harness report-gen ci -name cases -prune -o -name '*.[ch]' -print))
# Each architecture has a directory in harness/trace/arch, and only that of the compiler's target is built.
ARCHITECTURE := $(if $(filter aarch64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),aarch64,x86_64)
OTHER_ARCHITECTURE := $(filter-out $(ARCHITECTURE),aarch64 x86_64)
SOURCES := $(filter-out harness/tests/% report-gen/tests/% ci/% %.h harness/trace/arch/$(OTHER_ARCHITECTURE)/%,$(ALL_C))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/harness/trace/arch/$(ARCHITECTURE)/injected.o $(BUILD)/embedded.o
EMBEDDED := $(sort $(wildcard docs/schema/*.json harness/config/*/*.json harness/check/*.json harness/trace/*.json report-gen/render/page.*))
MAIN := $(BUILD)/harness/cli/main.o
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter %_test.c,$(ALL_C)))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter harness/tests/support/%.c,$(ALL_C)))

.PHONY: all help e1 test objects unit-tests toolchains clean prerequisites
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/rcec

help: ## List these targets
	@sed -n 's/^\([a-z0-9-]*\):.*## \(.*\)/\1\t\2/p' $(MAKEFILE_LIST) | expand -t 14

e1: ## Measure every installed compiler; ARGS="--only 'gcc*'" passes options
	@ci/install-packages build
	@$(MAKE) --no-print-directory -j$(JOBS) all
	$(BUILD)/rcec run e1 $(ARGS)

test: ## Run every test; TESTS="harness/tests/run.bats" picks some
	@ci/install-packages build test
	@$(MAKE) --no-print-directory -j$(JOBS) all unit-tests
	@RCEC=$(BUILD)/rcec ci/run-tests $(or $(TESTS),$(UNIT_TESTS) $(wildcard */tests/*.bats))

toolchains: ## Install the matrix; TOOLCHAINS="go zig" picks some
	@ci/install-toolchains $(TOOLCHAINS)

clean: ## Remove what make built
	rm -rf $(BUILD)

objects: $(OBJECTS)

unit-tests: $(UNIT_TESTS)

prerequisites:
	@echo '$(OLD_COMPILER)' | tr ';' '\n' | $(CC) -E - >/dev/null 2>&1 || \
		{ echo "$(CC) is not GCC 16 or later, nor clang 19 or later. docs/install.md says how to get one." >&2; exit 1; }
	@pkg-config --exists --print-errors --short-errors $(LIBRARIES) || \
		{ echo "Run 'ci/install-packages build' to get the missing libraries." >&2; exit 1; }

$(BUILD)/rcec: $(OBJECTS)
	@echo "  LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

$(BUILD)/%_test: $(BUILD)/%_test.o $(TEST_SUPPORT) $(filter-out $(MAIN),$(OBJECTS))
	@echo "  LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

$(BUILD)/%.o: %.c | prerequisites
	@echo "  CC   $<"
	@mkdir -p $(@D)
	@$(COMPILE) $(WARNINGS) -c -o $@ $<

$(BUILD)/%.o: %.S | prerequisites
	@echo "  AS   $<"
	@mkdir -p $(@D)
	@$(COMPILE) -c -o $@ $<

$(BUILD)/embedded.o: ci/embed $(EMBEDDED) | prerequisites
	@mkdir -p $(@D)
	@ci/embed $(EMBEDDED) >$(@:.o=.c)
	@$(COMPILE) --embed-dir=. -c -o $@ $(@:.o=.c)

include $(wildcard ci/*.mk)
-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d) $(TEST_SUPPORT:.o=.d)
