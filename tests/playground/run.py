"""Runs the tests of the pages in Chromium, and those of the main paths again in Firefox.

Words on the command line choose the tests whose names have one of them. BROWSERS=firefox chooses a browser.
"""

import os
import sys
import tempfile
import unittest
from contextlib import ExitStack
from pathlib import Path
from typing import Iterator

import pages
from browser import Browser, Daemon
from firefox import Firefox


def chosen_tests(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from chosen_tests(test)
        elif any(word in test.id() for word in sys.argv[1:] or [""]):
            yield test


def is_main_path(test: unittest.TestCase) -> bool:
    return hasattr(getattr(test, test.id().rpartition(".")[2]), "is_main_path")


def start_chromium() -> Browser:
    browser = Browser()
    browser.look()
    browser.devtools("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
    return browser


def passes_in(name: str) -> bool:
    found = chosen_tests(unittest.defaultTestLoader.discover(str(Path(__file__).parent)))
    tests = [test for test in found if name == "chromium" or is_main_path(test)]
    if not tests:
        return True
    print(f"The pages in {name}:", file=sys.stderr)
    with ExitStack() as stack:
        pages.daemon.assets = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        pages.daemon.target = Daemon("--assets", str(pages.daemon.assets))
        stack.callback(pages.daemon.stop)
        pages.page.target = start_chromium() if name == "chromium" else Firefox()
        stack.callback(pages.page.stop)
        return unittest.TextTestRunner().run(unittest.TestSuite(tests)).wasSuccessful()


sys.exit(not all([passes_in(name) for name in os.environ.get("BROWSERS", "chromium firefox").split()]))
