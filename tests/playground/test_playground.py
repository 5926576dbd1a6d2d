"""The playground, used as a person would use it, against the real daemon."""

import base64
import json
import os
import signal
import struct
import subprocess
import tempfile
import unittest
import urllib.error
import urllib.request
import zlib
from pathlib import Path

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select

from browser import Browser, Daemon

RED, GREEN, BLUE, WHITE, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255] * 4, [0] * 4
MARKUP = "<img src=x onerror=alert(1)>"
SQUARES = {
    "canvas": {"width": 200, "height": 100},
    "layers": [
        {"name": "ground", "fill": "blue"},
        {"name": "square", "fill": "red", "x": 20, "y": 20, "width": 40, "height": 40},
    ],
}


def png(colour, width=20, height=10):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    rows = b"IDAT" + zlib.compress((b"\0" + bytes(colour) * width) * height)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(rows) + chunk(b"IEND")


def setUpModule():
    global page, daemon
    daemon = Daemon()
    unittest.addModuleCleanup(daemon.stop)
    page = Browser()
    unittest.addModuleCleanup(page.stop)
    page.look()


def get(path):
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(daemon.url + path)


def text():
    return page.run("return json.value")


def scene():
    return json.loads(text())


def names():
    return page.texts(".pick span span")


def write(value):
    """Puts a scene in the editor as pasting does."""
    page.run("json.focus(); json.select()")
    page.devtools("Input.insertText", text=value if isinstance(value, str) else json.dumps(value, indent=1))


def show(value):
    write(value)
    page.settle()


def pixel(x, y, selector="#picture"):
    page.settle()
    return page.run(
        """const [selector, x, y] = arguments, context = new OffscreenCanvas(1, 1).getContext('2d');
           context.drawImage(document.querySelector(selector), -x, -y);
           return [...context.getImageData(0, 0, 1, 1).data]""",
        selector, x, y,
    )


def field(pointer):
    return page.find(f'[id="{pointer}"]')


def row(name):
    return page.run("return document.querySelectorAll('.pick')[arguments[0]]", names().index(name))


def click(selector):
    page.run("return document.querySelector(arguments[0])", selector).click()


def press(*keys):
    page.driver.switch_to.active_element.send_keys(*keys)


def wait_for_frame(*percentages):
    read = "return ['left', 'top', 'width', 'height'].map(side => Math.round(parseFloat(frame.style[side])))"
    page.until(lambda: page.run(read) == list(percentages), "the selection's frame")


def drag_on_canvas(start, end):
    """Points are in pixels of a 200 by 100 canvas, which is shown at its own size."""
    actions = ActionChains(page.driver, duration=0)
    actions.move_to_element_with_offset(page.find("#canvas"), start[0] - 100, start[1] - 50).click_and_hold()
    actions.move_by_offset(end[0] - start[0], end[1] - start[1]).release().perform()


def hand_over(kind, name, content):
    """No driver can drag from the desktop or copy a file, so these events are made in the page."""
    page.run(
        """const [kind, name, content] = arguments, data = new DataTransfer();
           data.items.add(new File([new Uint8Array(content)], name));
           document.body.dispatchEvent(kind === 'drop' ? new DragEvent(kind, {dataTransfer: data, bubbles: true})
                                                       : new ClipboardEvent(kind, {clipboardData: data, bubbles: true}))""",
        kind, name, list(content),
    )


class PageTest(unittest.TestCase):
    def setUp(self):
        self.refusals = []
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def tearDown(self):
        """The browser itself notes each refused request; a test names the statuses it expects."""
        messages = [entry["message"] for entry in page.driver.get_log("browser") if entry["level"] in ("SEVERE", "WARNING")]
        self.assertEqual([line for line in messages if not any(f"status of {status}" in line for status in self.refusals)], [])

    def download(self, selector, name):
        page.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self.folder))
        click(selector)
        page.until(lambda: (self.folder / name).exists() and not list(self.folder.glob("*.crdownload")), name)
        return (self.folder / name).read_bytes()

    def run_copied_command(self, **variables):
        page.devtools("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        click("#copy-curl")
        page.until(lambda: page.texts("#copied") == ["Copied to the clipboard."])
        command = page.run("return navigator.clipboard.readText()")
        press(Keys.ESCAPE)
        subprocess.run(["sh"], input=command.encode(), cwd=self.folder, env={"PATH": os.environ["PATH"], **variables}, check=True)
        result = self.folder / "blendd.png"
        content = result.read_bytes()
        result.unlink()
        return command, content


class Serving(unittest.TestCase):
    def test_every_file_is_served_as_it_is_under_a_strict_policy(self):
        for file in Path("server/web/page").iterdir():
            with self.subTest(file.name), get("" if file.name == "index.html" else f"playground/{file.name}") as reply:
                self.assertEqual(reply.read(), file.read_bytes())
                self.assertIn("default-src 'none'", reply.headers["Content-Security-Policy"])
                self.assertNotRegex(reply.headers["Content-Security-Policy"], r"unsafe|\*|http|data:")

    def test_an_unknown_file_is_not_found(self):
        with self.assertRaises(urllib.error.HTTPError) as refused:
            get("playground/absent.js")
        with refused.exception as reply:
            self.assertEqual(json.load(reply)["code"], "not-found")


class Opening(PageTest):
    def test_it_opens_on_an_example_that_needs_no_assets_with_every_control_named(self):
        page.driver.get(daemon.url)
        page.settle()
        self.assertFalse(page.find("#problem").is_displayed())
        self.assertEqual(pixel(0, 0), CLEAR)
        self.assertEqual(pixel(600, 100)[3], 255)
        self.assertRegex(page.texts("#time")[0], r"^[\d.]+ ms in blendd$")

        roles = {"button", "textbox", "combobox", "slider", "radio", "ColorWell", "link", "application"}
        nodes = page.devtools("Accessibility.getFullAXTree")["nodes"]
        controls = [node for node in nodes if node.get("role", {}).get("value") in roles]
        self.assertGreater(len(controls), 40)
        self.assertEqual([node for node in controls if not node["name"]["value"]], [])

        self.addCleanup(page.look)
        light = page.run("return getComputedStyle(document.body).backgroundColor")
        page.look(320, 640, "dark")
        self.assertNotEqual(page.run("return getComputedStyle(document.body).backgroundColor"), light)
        self.assertLessEqual(page.run("return document.documentElement.scrollWidth"), 320)

        click("#add-asset")
        self.assertIn("--assets", page.find("#asset-note").text)

    def test_it_asks_for_the_key_and_then_uses_it_for_assets_and_curl(self):
        self.refusals = [401, 403]
        inner = self.folder / "assets" / "a & b"
        inner.mkdir(parents=True)
        (inner / f"{MARKUP}#1?.png").write_bytes(png(GREEN))
        for number in range(60):
            (inner.parent / f"folder {number:02}").mkdir()
        guarded = Daemon("--api-key", "the-right-key", "--assets", str(inner.parent))
        self.addCleanup(guarded.stop)
        self.addCleanup(page.driver.get, "about:blank")
        page.driver.get(guarded.url)
        page.wait_for("#key-dialog[open]")
        press("a-wrong-k€y", Keys.ENTER)
        page.wait_for("#key-dialog[open] #key-problem:not(:empty)")
        press("the-right-key", Keys.ENTER)
        page.settle()
        show(SQUARES)

        click("#add-asset")
        page.wait_for("#more-assets:not([hidden])").click()
        page.until(lambda: len(page.texts("#entries button")) == 61)
        click("#entries button")
        page.wait_for("#entries img")
        self.assertEqual(page.texts("#entries button"), [f"{MARKUP}#1?.png"])
        self.assertEqual(pixel(0, 0, "#entries img"), GREEN)
        press(Keys.ENTER)
        page.until(lambda: len(names()) == 3)
        self.assertEqual(pixel(100, 50), GREEN)

        command, result = self.run_copied_command(API_KEY="the-right-key")
        self.assertNotIn("the-right-key", command)
        self.assertEqual(result, self.download("#download", "blendd.png"))


class Editing(PageTest):
    @classmethod
    def setUpClass(cls):
        page.driver.get(daemon.url)
        page.settle()

    def setUp(self):
        super().setUp()
        show(SQUARES)
        page.run("document.querySelector('.pick').click()")

    def test_blend_opacity_tint_and_blending_change_the_picture(self):
        Select(field("/layers/1/blend")).select_by_value("screen")
        self.assertEqual(pixel(30, 30), [255, 0, 255, 255])
        self.refusals = [422]  # Half-typed colours.
        field("/layers/1/tint").send_keys("#800000")
        self.assertEqual(pixel(30, 30), [128, 0, 255, 255])
        field("/layers/1/opacity").send_keys(Keys.HOME, Keys.PAGE_UP * 5)
        self.assertEqual(pixel(30, 30), [64, 0, 255, 255])
        click("#scene-fields [value=linear]")
        self.assertEqual(pixel(30, 30), [92, 0, 255, 255])

    def test_every_mode_of_the_daemon_is_compared_and_can_be_chosen(self):
        with get("openapi.json") as reply:
            modes = json.load(reply)["components"]["schemas"]["Layer"]["properties"]["blend"]["anyOf"][0]["enum"]
        self.addCleanup(click, "#show-preview")
        click("#show-compare")
        page.wait_for("#modes[aria-busy=false]")
        self.assertEqual(page.texts("#modes button:has(img)"), modes)
        self.assertEqual(page.texts('[id="/layers/1/blend"] option'), modes)
        self.assertEqual(pixel(30, 30, "#modes [title=normal] img"), RED)
        self.assertEqual(pixel(30, 30, "#modes [title=multiply] img"), [0, 0, 0, 255])
        self.assertEqual(pixel(30, 30, "#modes [title=xor] img"), CLEAR)
        click("#modes [title=xor]")
        self.assertEqual(pixel(30, 30), CLEAR)

    def test_dragging_moves_the_layer_under_the_pointer_and_is_undone_at_once(self):
        wait_for_frame(10, 20, 20, 40)
        row("ground").click()
        wait_for_frame(0, 0, 100, 100)
        drag_on_canvas((30, 30), (130, 50))
        self.assertEqual([pixel(120, 40), pixel(119, 40), pixel(120, 39)], [RED, BLUE, BLUE])
        click("#undo")
        self.assertEqual(scene(), SQUARES)
        click("#redo")
        self.assertEqual(pixel(120, 40), RED)

    def test_a_layer_follows_the_keys_whatever_its_anchor_unit_and_group(self):
        square = {"Fill": "red", "ANCHOR": "southeast", "x": "10%", "y": "10px", "width": 10, "height": 10}
        group = {"layers": [square], "width": 100, "height": 100, "rotate": 90, "flip": "horizontal"}
        show({"canvas": SQUARES["canvas"], "layers": [group]})
        self.assertEqual([pixel(10, 10), pixel(19, 19)], [RED, RED])
        row("fill").click()
        page.find("#canvas").send_keys(Keys.SHIFT, Keys.RIGHT, Keys.RIGHT, Keys.DOWN)
        self.assertEqual([pixel(30, 20), pixel(39, 29), pixel(10, 10)], [RED, RED, CLEAR])
        self.assertEqual(scene()["layers"][0]["layers"][0]["x"], "20%")

    def test_layers_are_reordered_by_pointer(self):
        actions = ActionChains(page.driver, duration=0).click_and_hold(row("square"))
        actions.move_to_element_with_offset(row("ground"), 0, 15).release().perform()
        self.assertEqual(names(), ["ground", "square"])
        self.assertEqual(pixel(30, 30), BLUE)

    def test_layers_are_selected_reordered_hidden_and_removed_by_keyboard(self):
        row("square").send_keys(Keys.DOWN)
        press(Keys.ALT, Keys.UP)
        self.assertEqual(pixel(30, 30), BLUE)
        press(Keys.TAB, Keys.SPACE)
        self.assertEqual([pixel(30, 30), pixel(0, 0)], [RED, CLEAR])
        press(Keys.DELETE)
        self.assertEqual(names(), ["square"])
        press(Keys.CONTROL, "z")
        self.assertEqual(names(), ["ground", "square"])

    def test_fills_and_text_are_added_and_text_stays_text(self):
        click("#add-fill")
        self.assertEqual(pixel(100, 50), [255, 176, 32, 255])
        click("#add-text")
        field("/layers/3/text").send_keys(Keys.CONTROL, "a", Keys.NULL, "<b>")
        page.settle()
        self.assertEqual(names(), ["<b>", "Fill", "square", "ground"])
        self.assertFalse(page.find("#problem").is_displayed())

    def test_an_empty_scene_says_what_the_properties_are_for(self):
        self.assertFalse(page.find("#no-fields").is_displayed())
        click("#clear")
        self.assertTrue(page.find("#no-fields").is_displayed())

    def test_dropped_and_pasted_images_of_one_name_are_both_kept(self):
        click("#clear")
        hand_over("drop", "scene", png(GREEN, 60, 40))
        page.until(lambda: len(names()) == 1)
        hand_over("paste", "scene", png(WHITE))
        page.until(lambda: len(names()) == 2)
        self.assertEqual(scene()["canvas"], {"width": 60, "height": 40})
        self.assertEqual([pixel(0, 0), pixel(30, 20)], [GREEN, WHITE])

    def test_a_file_that_is_no_image_is_refused_by_name(self):
        self.refusals = [415]
        hand_over("drop", MARKUP, b"%PDF-1.7")
        page.until(lambda: page.texts("#toast")[0].startswith(f"{MARKUP} was not added."))
        self.assertIn("PDF", page.texts("#toast")[0])
        self.assertEqual(scene(), SQUARES)

    def test_the_curl_command_gives_the_downloaded_file_whatever_the_names_and_text(self):
        inline = base64.b64encode(png(WHITE) + bytes(100_000)).decode()
        awkward = {"text": "it's $(false) `false` \\ \"é\" @SCENE", "size": 9}
        show({**SQUARES, "layers": [{"image": inline}, awkward]})
        picked = self.folder / "it's \"$HOME\"; a,b=é.png"
        picked.write_bytes(png(GREEN))
        page.find("#files").send_keys(str(picked))
        page.until(lambda: len(names()) == 3)
        self.assertEqual(pixel(100, 50), GREEN)
        self.assertEqual(self.run_copied_command()[1], self.download("#download", "blendd.png"))

    def test_a_wrong_value_is_shown_in_the_json_the_list_and_its_field(self):
        self.refusals = [422]
        show('{"canvas": {"width": 9, "height": 9},\n"Layers": [{"fill": "red"},\n{"fill": "red",\n"BLEND": "%s"}]}' % MARKUP)
        self.assertIn(MARKUP, page.find("#problem-detail").text)
        self.assertEqual(page.texts("#lines span.wrong"), ['"BLEND"', ":", f'"{MARKUP}"'])
        self.assertEqual(page.texts("#problem-place"), ["Line 4"])
        self.assertEqual(page.texts("#layers .wrong small"), [f"fill · {MARKUP}"])
        self.assertEqual(field("/layers/1/blend").get_attribute("aria-invalid"), "true")
        Select(field("/layers/1/blend")).select_by_value("normal")
        self.assertEqual(pixel(0, 0), RED)
        self.assertFalse(page.find("#problem").is_displayed())

    def test_broken_json_is_shown_at_its_line_and_column_and_is_not_overwritten(self):
        self.refusals = [400]
        broken = '{"layers": [\n{"text": "😀😀😀"]]}'
        show(broken)
        self.assertEqual(page.texts("#problem-place"), ["Line 2, column 15"])
        click("#problem-place")
        self.assertEqual(page.run("return json.value.slice(json.selectionStart)"), "]]}")
        self.assertFalse(page.find("#add-fill").is_enabled())
        page.find("#canvas").send_keys(Keys.RIGHT)
        self.assertEqual(text(), broken)

    def test_json_of_any_shape_gets_the_daemons_complaint(self):
        self.refusals = [400, 422]
        odd = {"toString": 1, "length": []}
        layer = dict.fromkeys(["name", "blend", "opacity", "tint", "x", "anchor", "visible"], odd)
        for value in ["null", "[]", '{"layers": [1]}', {"canvas": 1, "layers": [{**layer, "fill": {"stops": [None, [odd]]}}]}]:
            with self.subTest(value):
                show(value)
                self.assertEqual(page.texts("#problem-title"), ["Wrong scene."])

    def test_a_slow_reply_never_replaces_a_newer_one(self):
        slow = {"canvas": {"width": 2000, "height": 2000}, "layers": [{"fill": "lime", "blur": 9, "rotate": 1}]}
        page.run(
            """const plain = fetch;
               window.unanswered = 0;
               window.fetch = (...request) => (unanswered++, plain(...request).finally(() => unanswered--))"""
        )
        # While the daemon is stopped, the first request is sure to be out when the second edit is made.
        daemon.process.send_signal(signal.SIGSTOP)
        try:
            write(slow)
            write({**SQUARES, "layers": [{"fill": "white"}]})
        finally:
            daemon.process.send_signal(signal.SIGCONT)
        page.until(lambda: page.run("return unanswered") == 0)
        self.assertEqual(pixel(50, 50), WHITE)
        self.assertFalse(page.find("#problem").is_displayed())


if __name__ == "__main__":
    unittest.main()
