"""On a phone, no page hides a verdict, or the words that qualify one.

usage: fit.py PAGE...
"""

import sys
from pathlib import Path

from browser import show, start
from selenium.webdriver.common.by import By

WIDTH = 380
FAULTS = """
const all = (selector) => [...document.querySelectorAll(selector)];
return [
  ...all("main table:not(.crowded) tbody :is(td, th)")
    .filter((cell) => cell.getBoundingClientRect().right > innerWidth),
  ...all("main .grid:not(.terse) small").filter((note) => !note.checkVisibility()),
  ...all("main .scroll:not(.cut)").filter((box) => box.scrollWidth > box.clientWidth + 1),
].map((element) => element.textContent.slice(0, 80));
"""
SPACES = "return getComputedStyle(document.querySelector('td.code:not(.long)')).whiteSpace"

with start() as browser:
    for page in map(Path, sys.argv[1:]):
        show(browser, page, (WIDTH, 800), "dark")
        for section in browser.find_elements(By.TAG_NAME, "summary"):
            section.click()
        assert browser.execute_script("return document.body.scrollWidth") <= WIDTH, page
        faults = browser.execute_script(FAULTS)
        assert faults == [], (page, faults[:5])

    show(browser, Path("e2.html"), (WIDTH, 800), "light")
    browser.find_element(By.TAG_NAME, "input").send_keys("disagrees")
    rows = browser.find_elements(By.CSS_SELECTOR, ".grid tbody tr")
    assert ["disagrees" in row.text for row in rows if row.is_displayed()] == [True]

    # An address opens its cell in sight, far down the page and to the right.
    show(browser, Path("e3.html"), (1300, 700), "light")
    assert browser.execute_script(SPACES) == "pre"
    assert browser.find_elements(By.CSS_SELECTOR, ".cut") == []
    link = browser.find_elements(By.CSS_SELECTOR, ".crowded a")[-1]
    address, name = link.get_attribute("href"), link.get_attribute("id")
    browser.get("about:blank")
    browser.get(address)
    box = browser.execute_script(f"return document.getElementById('{name}').getBoundingClientRect()")
    drawer = browser.find_element(By.CSS_SELECTOR, "aside:target").rect
    assert 0 <= box["top"] < 700 and box["right"] <= drawer["x"], box
    assert browser.get_log("browser") == []
