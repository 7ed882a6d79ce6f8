RUN ?= results/reference/e1
CELL ?= gcc-O2-g two-dirs

.PHONY: docs picture test-pages

docs: $(BUILD)/rcec ## Fill the generated regions of the README and docs/ from results/
	@RCEC=$(BUILD)/rcec ci/docs fill

picture: $(BUILD)/rcec ## Retake docs/report.png from the reference run
	@ci/install-packages pages
	$(BUILD)/rcec report $(RUN) --format html >$(BUILD)/picture.html
	/usr/bin/python3 report-gen/tests/browser.py $(BUILD)/picture.html $(BUILD)/picture.png $(CELL)
	pngquant --force --strip --nofs --output docs/report.png 64 $(BUILD)/picture.png

test-pages: $(BUILD)/rcec ## Use the reports in Chromium, and compile their LaTeX
	@ci/install-packages test pages
	@RCEC=$(BUILD)/rcec ci/run-tests $(wildcard report-gen/tests/pages/*.bats)
