"""Read a folder of reports with other parsers than ours, and fail unless TEXT stayed text.

usage: read_back.py FOLDER TEXT
"""

import csv
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

MARKDOWN_TAGS = set("h1 h2 h3 h4 p ul li pre code strong table thead tbody tr th td".split())
PAGE_TAGS = MARKDOWN_TAGS | set(
    "html head meta title style body main aside script h5 a b i small span mark div figure "
    "figcaption details summary".split()
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.attributes = [], "", []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


folder, text = Path(sys.argv[1]), sys.argv[2]
for path in folder.rglob("*.*"):
    assert "\x1b" not in path.read_text("utf-8"), path

page = Page((folder / "report.html").read_text("utf-8"))
assert set(page.tags) <= PAGE_TAGS and page.tags.count("script") == 1, set(page.tags) - PAGE_TAGS
assert text + "\\x1b" in page.text
anchors = {"#" + value for name, value in page.attributes if name == "id"}
assert {value for name, value in page.attributes if name in ("href", "src")} <= anchors

extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
rendered = subprocess.check_output(["cmark-gfm", "--unsafe", *extensions, folder / "report.md"])
markdown = Page(rendered.decode())
assert set(markdown.tags) <= MARKDOWN_TAGS, set(markdown.tags) - MARKDOWN_TAGS
assert text + "\\x1b" in markdown.text and "<strong>DATE" not in rendered.decode()

suites = ElementTree.parse(folder / "junit.xml").getroot()
for count, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
    assert int(suites.get(count)) == len(suites.findall(f".//{tag}"))

fields = []
for path in folder.glob("tables/*.csv"):
    rows = list(csv.reader(path.open(encoding="utf-8", newline="")))
    assert len({len(row) for row in rows}) == 1, path
    fields += [field for row in rows for field in row]
assert not any(field.startswith("=") for field in fields)
assert any(field.startswith("'" + text[:20]) for field in fields)
