"""Writes a picture of the playground, as it opens, to the given path."""

import sys
from contextlib import ExitStack

from selenium.webdriver import Keys

from browser import Browser, Daemon

THUMBNAILS_ARE_DRAWN = """return [...document.querySelectorAll('#layers canvas')].every(canvas =>
    canvas.toDataURL() !== canvas.cloneNode().toDataURL())"""

with ExitStack() as stack:
    daemon = Daemon("--assets", "config/assets")
    stack.callback(daemon.stop)
    browser = Browser()
    stack.callback(browser.stop)
    browser.look(1440, 880, "dark")
    browser.driver.get(daemon.url)
    browser.settle()
    browser.until(lambda: browser.run(THUMBNAILS_ARE_DRAWN))
    # The time shown is that of an edit, as the daemon's first text also loads its fonts.
    browser.find("#canvas").send_keys(Keys.RIGHT)
    browser.settle()
    browser.run("document.activeElement.blur()")
    browser.driver.save_screenshot(sys.argv[1])
