"""The real daemon, and its pages in headless Chromium."""

import json
import os
import shutil
import subprocess
import tempfile
import threading

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

PATIENCE_SECONDS = float(os.environ.get("PATIENCE", 30))
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
           --disable-component-update --disable-sync --disable-smooth-scrolling
           --disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,InitialWebUI""".split()

# It waits a while in the page, since asking again and again would take the processor from what it waits for.
SETTLED = """const isSettled = () => Boolean(document.querySelector('#view[aria-busy=false]'));
    return isSettled() || new Promise(resolve => {
        const observer = new MutationObserver(() => isSettled() && finish());
        const finish = () => (observer.disconnect(), resolve(isSettled()));
        observer.observe(document, {subtree: true, attributeFilter: ['aria-busy']});
        setTimeout(finish, 1000);
    })"""


class Daemon:
    def __init__(self, *flags, address="127.0.0.1:0"):
        program = os.environ.get("BLENDD", "build/blendd")
        self.process = subprocess.Popen(
            [program, "--listen", address, "--log-format", "json", *flags], stderr=subprocess.PIPE, text=True
        )
        records = map(json.loads, self.process.stderr)
        self.address = next(record["address"] for record in records if record["message"] == "listening")
        self.url = f"http://{self.address}/"
        self.drain = threading.Thread(target=self.process.stderr.read, daemon=True)
        self.drain.start()

    def stop(self):
        self.process.terminate()
        status = self.process.wait()
        self.drain.join()
        self.process.stderr.close()
        assert status == 0, f"the daemon ended with status {status}"


def program_on_path(*names):
    for name in names:
        if shutil.which(name):
            return shutil.which(name)
    raise SystemExit(f"{names[0]} is not on PATH; `make test` installs it.")


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        options = webdriver.ChromeOptions()
        options.binary_location = program_on_path("chromium", "chromium-browser", "google-chrome")
        for flag in [*FLAGS, f"--user-data-dir={self.profile.name}", *["--no-sandbox"] * (os.geteuid() == 0)]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(program_on_path("chromedriver")), options=options)
        self.run = self.driver.execute_script

    def stop(self):
        self.driver.quit()
        self.profile.cleanup()

    def devtools(self, command, **parameters):
        return self.driver.execute_cdp_cmd(command, parameters)

    def come_to_front(self):
        """A page behind another tab decodes no picture, so a test that left one open would fail all later tests."""
        self.devtools("Page.bringToFront")

    def look(self, width=1200, height=720, scheme="light", scale=1):
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale, mobile=False)
        self.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        # The page fits its picture to the new size in the next frame, which only a tab in front gets.
        self.come_to_front()
        self.until(lambda: self.run("return [innerWidth, innerHeight]") == [width, height], "the new size")
        self.run("return new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)))")

    def complaints(self):
        """What the console has gained since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] in ("SEVERE", "WARNING")]

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def until(self, condition, what="a condition"):
        return WebDriverWait(self.driver, PATIENCE_SECONDS, poll_frequency=0.05).until(lambda _: condition(), f"waited for {what}")

    def wait_for(self, selector):
        return self.until(lambda: self.run("return document.querySelector(arguments[0])", selector), selector)

    def settle(self):
        """Waits until the preview, or its error, is that of the present text."""
        self.until(lambda: self.run(SETTLED), "the preview")
