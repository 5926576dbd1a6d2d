"""Debian's Firefox. Debian has no geckodriver, so Selenium's commands go straight to Marionette, which takes the same."""

import json
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.remote.command import Command

from browser import Browser, program_on_path

PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "layout.frame_rate": 60,
}

COMMANDS = {
    Command.NEW_SESSION: "NewSession",
    Command.GET: "Navigate",
    Command.REFRESH: "Refresh",
    Command.GO_BACK: "Back",
    Command.GET_CURRENT_URL: "GetCurrentURL",
    Command.W3C_EXECUTE_SCRIPT: "ExecuteScript",
    Command.FIND_ELEMENT: "FindElement",
    Command.FIND_CHILD_ELEMENTS: "FindElements",
    Command.W3C_GET_ACTIVE_ELEMENT: "GetActiveElement",
    Command.CLICK_ELEMENT: "ElementClick",
    Command.SEND_KEYS_TO_ELEMENT: "ElementSendKeys",
    Command.GET_ELEMENT_TEXT: "GetElementText",
    Command.GET_ELEMENT_PROPERTY: "GetElementProperty",
    Command.W3C_ACTIONS: "PerformActions",
    Command.SET_WINDOW_RECT: "SetWindowRect",
    Command.SCREENSHOT: "TakeScreenshot",
}


class Marionette:
    """Each message is its length, a colon and JSON."""

    def __init__(self, port):
        with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()

    def receive(self):
        digits = b"".join(iter(lambda: self.stream.read(1).rstrip(b":"), b""))
        return json.loads(self.stream.read(int(digits)))

    def execute(self, command, parameters):
        message = json.dumps([0, 1, f"WebDriver:{COMMANDS[command]}", {} if command == Command.NEW_SESSION else parameters])
        self.stream.write(f"{len(message)}:{message}".encode())
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise RuntimeError(f"{command}: {error['error']}: {error['message']}")
        return result if isinstance(result, dict) and "value" in result else {"value": result}


class Firefox(Browser):
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        folder = Path(self.profile.name)
        (folder / "user.js").write_text("".join(f"user_pref({json.dumps(list(pair))[1:-1]});\n" for pair in PREFERENCES.items()))
        flags = ["--headless", "--marionette", "--no-remote", "--profile", folder, "--width", "1440", "--height", "1000"]
        self.process = subprocess.Popen(
            [program_on_path("firefox-esr", "firefox"), *flags, "about:blank"],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env={"HOME": str(folder), "PATH": "/usr/bin:/bin"},
        )
        port = folder / "MarionetteActivePort"
        while not (port.exists() and port.read_text()):
            assert self.process.poll() is None, "Firefox did not start"
            time.sleep(0.05)
        self.marionette = Marionette(int(port.read_text()))
        self.driver = webdriver.Remote(self.marionette, options=webdriver.FirefoxOptions())
        self.driver.file_detector = webdriver.remote.file_detector.UselessFileDetector()
        self.run = self.driver.execute_script

    def stop(self):
        self.marionette.stream.close()
        self.process.terminate()
        self.process.wait()
        self.profile.cleanup()

    def complaints(self):
        return []

    def come_to_front(self):
        """The main paths open no other tab."""
