"""Use the page of records/e1.json as a reader would."""

import sys
from pathlib import Path

from browser import cell, show, start
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

with start() as browser:

    def evidence():
        panels = browser.find_elements(By.TAG_NAME, "aside")
        return "".join(panel.text for panel in panels if panel.is_displayed())

    def press(key):
        browser.switch_to.active_element.send_keys(key)

    for size, scheme in (((1400, 900), "light"), ((380, 800), "dark")):
        show(browser, Path(sys.argv[1]), size, scheme)
        assert browser.execute_script("return document.body.scrollWidth") <= size[0]
        assert evidence() == ""

        cell(browser, "gcc-O2-g", "two-dirs").click()
        shown = evidence()
        for part in ("build-path (confirmed)", "$OTHER_BUILD", ".debug_line_str", "Usual fix",
                     "rcec run e1 --only gcc-O2-g"):
            assert part in shown, (part, shown)
        for state in ("root", "consequence"):
            mark = browser.find_element(By.CSS_SELECTOR, f"aside:target .strip .{state}")
            assert mark.size["width"] >= 4

        press(Keys.ESCAPE)
        assert evidence() == ""
        press(Keys.ARROW_UP)
        press(Keys.ARROW_LEFT)
        press(Keys.ENTER)
        assert "cobc, same-dir" in evidence() and "Remedy" in evidence(), evidence()
        browser.find_element(By.CSS_SELECTOR, "aside:target .close").click()
        assert evidence() == ""
        assert browser.switch_to.active_element == cell(browser, "cobc", "same-dir")

    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.get_log("browser") == []

    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    show(browser, Path(sys.argv[1]), (1400, 900), "light")
    cell(browser, "gcc-O2-g", "two-dirs").click()
    assert "build-path (confirmed)" in evidence()
