PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*RCEC_VERSION "\(.*\)"/\1/p' harness/util/version.h)
# The date of the packages, where the caller gives none: that of the changelog.
SOURCE_DATE_EPOCH ?= $(shell date -d "$$(sed -n '/^ -- /{s/.*>  //p;q}' ci/package/debian/changelog)" +%s)

INSTALLED = "$(DESTDIR)$(PREFIX)"
SHIPPED := configs corpora ci/install-toolchains ci/setup.bash
RELEASED := .ci .clang-format .clang-tidy .gitattributes .github .gitignore Makefile README.md ci \
	configs corpora docs harness report-gen results/reference results/bench

.PHONY: install uninstall dist deb test-system

install: all $(BUILD)/rcec.1 ## Install under PREFIX (/usr/local), staged in DESTDIR
	install -D -m 755 $(BUILD)/rcec $(INSTALLED)/bin/rcec
	install -D -m 644 $(BUILD)/rcec.1 $(INSTALLED)/share/man/man1/rcec.1
	install -D -m 644 ci/package/rcec.bash $(INSTALLED)/share/bash-completion/completions/rcec
	install -D -m 644 ci/package/rcec.zsh $(INSTALLED)/share/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)/_rcec
	install -D -m 644 -t $(INSTALLED)/share/doc/rcec README.md
	install -D -m 644 -t $(INSTALLED)/share/doc/rcec/docs docs/*.md docs/*.png
	install -D -m 644 -t $(INSTALLED)/share/doc/rcec/docs/schema docs/schema/*.json
	install -d $(INSTALLED)/share/rcec
	tar -cf - --mode=a=rX,u+w $(SHIPPED) | tar -xpf - --no-same-owner -C $(INSTALLED)/share/rcec
	chmod 755 $(INSTALLED)/share/rcec/ci

uninstall: ## Remove what make install put there
	rm -f $(INSTALLED)/bin/rcec $(INSTALLED)/share/man/man1/rcec.1 \
		$(INSTALLED)/share/bash-completion/completions/rcec $(INSTALLED)/share/zsh/*/_rcec
	rm -rf $(INSTALLED)/share/rcec $(INSTALLED)/share/doc/rcec

dist: ## Write the source archive into build/
	@mkdir -p $(BUILD)
	tar --sort=name --mtime=@$(SOURCE_DATE_EPOCH) --owner=0 --group=0 --numeric-owner --mode=a=rX,u+w \
		--exclude=__pycache__ --transform 's,^,rcec-$(VERSION)/,S' -I 'gzip -9n' \
		-cf $(BUILD)/rcec-$(VERSION).tar.gz $(wildcard $(RELEASED))

deb: dist ## Write the Debian package into build/; it runs no tests
	@ci/install-packages build package
	rm -rf $(BUILD)/deb
	mkdir $(BUILD)/deb
	tar -xpf $(BUILD)/rcec-$(VERSION).tar.gz --no-same-owner -C $(BUILD)/deb
	cd $(BUILD)/deb/rcec-$(VERSION) && cp -rp ci/package/debian . && \
		sed -i "/^Build-Depends:/s/$$/, $$(grep -o '^[^ ]*-dev' ci/packages/build.txt | paste -sd,)/" debian/control && \
		MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign --no-pre-clean
	cp $(BUILD)/deb/rcec_$(VERSION)_*.deb $(BUILD)

test-system: ## Try the package, a clone and the README on a minimal Debian 12 (as root)
	@ci/install-packages build test package system
	@$(MAKE) --no-print-directory -j$(JOBS) all deb
	@RCEC=$(BUILD)/rcec ci/run-tests $(wildcard harness/tests/system/*.bats)

$(BUILD)/rcec.1: $(BUILD)/rcec ci/package/man-page
	ci/package/man-page $(BUILD)/rcec >$@
