# rcec for AArch64: built with clang on this machine, and tested under full-system emulation.

AARCH64 := $(abspath $(BUILD)/aarch64)
AARCH64_ROOT := $(AARCH64)/root

.PHONY: test-aarch64 aarch64-build

test-aarch64: ## Test on AArch64 in QEMU (as root); TESTS="harness/tests/run.bats" picks other tests
	@ci/install-packages aarch64
	@$(MAKE) --no-print-directory aarch64-build
	@ci/aarch64/run $(AARCH64) ci/aarch64/run-tests $(TESTS)

aarch64-build: $(AARCH64)/disk.img $(AARCH64)/build/go-map
	@PKG_CONFIG_SYSROOT_DIR=$(AARCH64_ROOT) \
		PKG_CONFIG_LIBDIR=$(AARCH64_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig:$(AARCH64_ROOT)/usr/share/pkgconfig \
		$(MAKE) --no-print-directory -j$(JOBS) all unit-tests BUILD=$(AARCH64)/build CFLAGS='-O2 -Werror' \
		CC='clang-22 --target=aarch64-linux-gnu --sysroot=$(AARCH64_ROOT)' LDFLAGS=-fuse-ld=lld

# Go's own compiler would take minutes under emulation.
$(AARCH64)/build/go-map: harness/tests/aarch64/map.go
	GOARCH=arm64 GOROOT= $(firstword $(wildcard /usr/lib/go-1.*/bin/go)) build -o $@ $<

$(AARCH64)/disk.img: ci/aarch64/create-root ci/aarch64/init ci/packages/build.txt ci/packages/aarch64-guest.txt
	ci/aarch64/create-root $(AARCH64)
