"""What the tests share: one daemon, the browser in use, and the things that a person does on the pages."""

import json
import os
import struct
import subprocess
import tempfile
import unittest
import urllib.request
import zlib
from pathlib import Path

from selenium.webdriver import ActionChains, Keys

RED, GREEN, BLUE, WHITE, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255] * 4, [0] * 4
MARKUP = "<img src=x onerror=alert(1)>"
CANVAS = {"width": 200, "height": 100}
GROUND = {"name": "ground", "fill": "blue"}
SQUARE = {"name": "square", "fill": "red", "x": 20, "y": 20, "width": 40, "height": 40}
SQUARES = {"canvas": CANVAS, "layers": [GROUND, SQUARE]}


class Present:
    """Stands for whatever run.py has started."""

    def __getattr__(self, name):
        return getattr(self.target, name)


page, daemon = Present(), Present()


def main_path(test):
    """Marks a test that is run in Firefox too."""
    test.is_main_path = True
    return test


def png(colour, width=20, height=10):
    """`colour` is RGBA, or a function of x and y that gives it."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    def line(y):
        return b"".join(bytes(colour(x, y)) for x in range(width)) if callable(colour) else bytes(colour) * width

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    rows = b"IDAT" + zlib.compress(b"".join(b"\0" + line(y) for y in range(height)))
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(rows) + chunk(b"IEND")


def put_asset(path, content):
    file = daemon.assets / path
    file.parent.mkdir(parents=True, exist_ok=True)
    (daemon.assets / ".new").write_bytes(content)
    (daemon.assets / ".new").rename(file)


def get(path, body=None):
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(daemon.url + path, body)


def visit(url):
    page.driver.get(url)
    page.wait_for("#workspace:not([inert])")


def reload():
    page.driver.refresh()
    page.wait_for("#workspace:not([inert])")


def text():
    return page.run("return document.getElementById('json').value")


def scene():
    return json.loads(text())


def layer(index=1):
    return scene()["layers"][index]


def names():
    return page.texts(".pick span span")


def selection():
    return page.texts(".pick[aria-current=true] span span")[0]


def toast():
    return page.texts("#toast")[0]


def is_shown(selector):
    return page.run("return Boolean(document.querySelector(arguments[0])?.checkVisibility())", selector)


def write(value):
    """Puts a scene in the editor, in one round trip."""
    page.run(
        """const json = document.getElementById('json');
           json.focus();
           json.value = arguments[0];
           for (const type of ['input', 'change']) json.dispatchEvent(new Event(type, {bubbles: true}))""",
        value if isinstance(value, str) else json.dumps(value, indent=1),
    )


def paste(text):
    """Over all that the editor has, through the real clipboard."""
    page.run("json.focus(); json.select(); return navigator.clipboard.writeText(arguments[0])", text)
    press(Keys.CONTROL, "v")


def show(value):
    write(value)
    page.settle()


def show_layers(*layers, **more):
    """The top one is then selected."""
    show({"canvas": CANVAS, "layers": layers, **more})
    click(".pick")


def pixel(x, y, selector="#picture"):
    if selector == "#picture":
        page.settle()
    return page.run(
        """const [selector, x, y] = arguments, context = document.createElement('canvas').getContext('2d');
           const image = document.querySelector(selector);
           if (image) context.drawImage(image, -x, -y);
           return [...context.getImageData(0, 0, 1, 1).data]""",
        selector, x, y,
    )


def field(pointer):
    return page.wait_for(f'[id="{pointer}"]')


def type_into(pointer, *keys):
    """Types over what the field has."""
    element = field(pointer)
    page.run("arguments[0].focus(); arguments[0].select()", element)
    element.send_keys(*keys)


def choose(pointer, value):
    page.wait_for(f'[id="{pointer}"] [value="{value}"]').click()


def row(name):
    return page.run("return document.querySelectorAll('.pick')[arguments[0]]", names().index(name))


def click(selector):
    """A real click takes a driver many round trips; tests of what the pointer hits make their own."""
    script = "const it = document.querySelector(arguments[0]); it?.focus(); it?.click(); return Boolean(it)"
    page.until(lambda: page.run(script, selector), selector)


def press(*keys):
    page.driver.switch_to.active_element.send_keys(*keys)


def rectangle(selector):
    return page.run("return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()", selector)


def on_screen(x, y):
    """Where a point of the picture is."""
    page.settle()
    box = rectangle("#picture")
    scale = box["width"] / page.run("return document.getElementById('picture').naturalWidth")
    return round(box["left"] + x * scale), round(box["top"] + y * scale)


def mouse(*points, release=True):
    """Presses at the first point of the screen, and moves through the others."""
    actions = ActionChains(page.driver, duration=0)
    pointer = actions.w3c_actions.pointer_action
    pointer.move_to_location(*points[0]).pointer_down()
    for point in points[1:]:
        pointer.move_to_location(*point)
    if release:
        pointer.pointer_up()
    actions.perform()


def let_go():
    ActionChains(page.driver, duration=0).release().perform()


def drag_on_canvas(*points, release=True):
    mouse(*(on_screen(*point) for point in points), release=release)


def hand_over(kind, name, content):
    """No driver can copy a file to the clipboard, so these events are made in the page."""
    page.run(
        """const [kind, name, content] = arguments, data = new DataTransfer();
           data.items.add(new File([new Uint8Array(content)], name));
           document.body.dispatchEvent(kind === 'drop' ? new DragEvent(kind, {dataTransfer: data, bubbles: true})
                                                       : new ClipboardEvent(kind, {clipboardData: data, bubbles: true}))""",
        kind, name, list(content),
    )


def drop(*paths):
    """Drags files or folders from the desktop, and lets go on first reaching another element, as a quick hand does."""
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for step, x, y in [("dragEnter", 10, 10), ("dragOver", 10, 10), ("drop", 600, 300)]:
        page.devtools("Input.dispatchDragEvent", type=step, x=x, y=y, data=data)


def clipboard():
    return page.run("return navigator.clipboard.readText()")


class PageTest(unittest.TestCase):
    def setUp(self):
        self.refusals = []
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        # Cleanups run last to first, so the console is read once the test's own have run and the page is at rest.
        self.addCleanup(self.assert_no_complaints)
        self.addCleanup(lambda: self.refusals and self.stop_refusals())
        self.addCleanup(page.come_to_front)

    def stop_refusals(self):
        """A page that went on asking for what is refused would fail the next test."""
        page.driver.get("about:blank")

    def assert_no_complaints(self):
        """The browser itself notes each refused request; a test names the statuses or errors that it expects."""
        expected = [f"status of {refusal}" if isinstance(refusal, int) else refusal for refusal in self.refusals]
        self.assertEqual([line for line in page.complaints() if not any(words in line for words in expected)], [])

    def look(self, *size):
        self.addCleanup(page.look)
        page.look(*size)

    def replace_fetch(self, reply):
        """Until the test ends. `reply` is an expression of `path`, `options` and `plain`, which is the real fetch."""
        page.run(f"const plain = window.plainFetch = fetch; window.fetch = (path, options) => {reply}")
        self.addCleanup(page.run, "window.fetch = plainFetch")

    def hold_the_clock(self):
        """A pause in typing begins a new step of Undo, and a busy machine may pause. Events get the time `heldTime`."""
        page.run("window.heldTime = 0; Object.defineProperty(InputEvent.prototype, 'timeStamp', {get: () => heldTime, configurable: true})")
        self.addCleanup(page.run, "delete InputEvent.prototype.timeStamp")

    def file(self, name, content):
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def add_file(self, name, content):
        count = len(names())
        page.find("#files").send_keys(str(self.file(name, content)))
        page.until(lambda: len(names()) == count + 1, f"a layer of {name}")

    def download(self, selector, name):
        page.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self.folder))
        click(selector)
        page.until(lambda: (self.folder / name).exists() and not list(self.folder.glob("*.crdownload")), name)
        return (self.folder / name).read_bytes()

    def copied_link(self):
        page.run("document.getElementById('toast').replaceChildren()")
        click("#copy-link")
        page.until(lambda: "The link is copied" in toast())
        return clipboard()

    def run_copied_command(self, **variables):
        click("#copy-curl")
        page.until(lambda: page.texts("#copied") == ["Copied to the clipboard."])
        command = clipboard()
        press(Keys.ESCAPE)
        subprocess.run(["sh"], input=command.encode(), cwd=self.folder, env={"PATH": os.environ["PATH"], **variables}, check=True)
        result = self.folder / "blendd.png"
        content = result.read_bytes()
        result.unlink()
        return command, content

    def assert_every_control_is_named(self, least):
        roles = {"button", "textbox", "searchbox", "combobox", "slider", "radio", "checkbox", "ColorWell", "link", "application"}
        nodes = page.devtools("Accessibility.getFullAXTree")["nodes"]
        controls = [node for node in nodes if node.get("role", {}).get("value") in roles]
        self.assertGreater(len(controls), least)
        self.assertEqual([node for node in controls if not node["name"]["value"]], [])

    def assert_fits_a_phone(self):
        self.assertEqual(page.run("return document.documentElement.scrollWidth"), page.run("return document.documentElement.clientWidth"))
        small = page.run(
            """return [...document.querySelectorAll('button, select, input, header a')]
                   .filter(it => it.checkVisibility() && it.getBoundingClientRect().height < 44).map(it => it.outerHTML)"""
        )
        self.assertEqual(small, [])


class PlaygroundTest(PageTest):
    """Starts with SQUARES, and the square selected. The page is loaded only if another has taken its place."""

    def setUp(self):
        super().setUp()
        if page.driver.current_url != daemon.url:
            visit(daemon.url)
        self.reset()

    def reset(self):
        page.run("document.querySelector('dialog[open]')?.close(); scrollTo(0, 0)")
        show_layers(GROUND, SQUARE)

    def stop_refusals(self):
        """Leaving would not do, since the next visit brings the wrong scene back."""
        self.reset()
