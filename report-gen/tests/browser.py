"""A report in headless Chromium, for the tests and for the README's picture.

usage: browser.py PAGE PICTURE [ROW COLUMN]
"""

import os
import shutil
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement


def start() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.add_argument("--headless=new")
    options.add_argument("--hide-scrollbars")
    options.add_argument("--disable-background-networking")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root without it.
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def show(browser: webdriver.Chrome, page: Path, size: tuple[int, int], scheme: str) -> None:
    metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
    browser.get(page.resolve().as_uri())


def cell(browser: webdriver.Chrome, row: str, column: str) -> WebElement:
    """The link in that row and column of the first grid."""
    headers = [header.text for header in browser.find_elements(By.CSS_SELECTOR, ".grid thead th")]
    return browser.find_element(By.XPATH, f"//tr[th='{row}']/td[{headers.index(column)}]/a")


if __name__ == "__main__":
    with start() as chromium:
        show(chromium, Path(sys.argv[1]), (1400, 900), "light")
        if sys.argv[3:]:
            chromium.execute_script("arguments[0].click()", cell(chromium, *sys.argv[3:]))
        chromium.save_screenshot(sys.argv[2])
