"""Writes pictures of the playground and the gallery into the given folder."""

import sys
from contextlib import ExitStack

from selenium.webdriver import Keys

from browser import Browser, Daemon

THUMBNAILS_ARE_DRAWN = """return [...document.querySelectorAll('#layers canvas')].every(canvas =>
    canvas.toDataURL() !== canvas.cloneNode().toDataURL())"""


def save(browser: Browser, name: str) -> None:
    browser.settle()
    browser.run("document.activeElement.blur()")
    browser.driver.save_screenshot(f"{sys.argv[1]}/{name}.png")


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
    save(browser, "playground")

    browser.look(1200, 720, "dark")
    browser.driver.get(f"{daemon.url}gallery?asset=particles/fire.png&blend=additive&over=landscape.jpg&blending=linear")
    save(browser, "gallery")
