"""Work outlasts reloads, links, files and the daemon itself."""

import json
import signal

from selenium.webdriver import Keys

from browser import Daemon

from pages import *


def wait_until_stored():
    stored = """const text = document.getElementById('json').value;
                return import('./playground/editor/shelf.js').then(shelf => shelf.takeVisits())
                    .then(visits => visits[0]?.steps.at(-1).text === text)"""
    page.until(lambda: page.run(stored), "the work to be stored")


class Keeping(PlaygroundTest):
    @main_path
    def test_the_work_its_uploads_and_its_history_outlast_a_reload(self):
        self.add_file("kept.png", png(GREEN))
        wait_until_stored()
        click("#clear")
        page.settle()
        reload()
        self.assertEqual(names(), [])
        click("#undo")
        self.assertEqual(pixel(100, 50), GREEN)

    def test_the_last_keystroke_is_there_after_openapi_and_back(self):
        type_into("/layers/1/name", "mine")
        click("a[href='openapi.json']")
        page.until(lambda: page.driver.current_url.endswith("openapi.json"))
        self.refusals = ["favicon.ico"]
        page.driver.back()
        page.until(lambda: names() == ["mine", "ground"])

    def test_a_new_tab_starts_from_the_latest_work_and_neither_overwrites_the_other(self):
        type_into("/layers/1/name", "first tab")
        wait_until_stored()
        first = page.driver.current_window_handle
        page.driver.switch_to.new_window("tab")
        try:
            visit(daemon.url)
            self.assertEqual(names(), ["first tab", "ground"])
            show({"canvas": CANVAS, "layers": [{"name": "second tab", "fill": "lime"}]})
            wait_until_stored()
        finally:
            page.driver.close()
            page.driver.switch_to.window(first)
        reload()
        self.assertEqual(names(), ["first tab", "ground"])
        self.refusals = [400, 404, 422]  # The thumbnails of other tests' work.
        click("#open")
        click("#recent .tile")
        page.until(lambda: names() == ["second tab"])

    def test_a_reload_brings_back_the_tabs_own_work_when_its_storage_has_no_room_for_the_scene(self):
        show_layers(GROUND, {**SQUARE, "name": "large " * 400})
        wait_until_stored()
        page.run(
            """const plain = Storage.prototype.setItem;
               Storage.prototype.setItem = function (name, value) {
                   if (value.length > 2000) throw new DOMException('full', 'QuotaExceededError');
                   plain.call(this, name, value);
               };
               const steps = [{text: arguments[0], uploads: new Map(), samples: {}, selection: ''}];
               return import('./playground/editor/shelf.js').then(shelf => shelf.putVisit({id: 'another tab', time: Date.now() + 1, steps}))""",
            json.dumps(SQUARES),
        )
        reload()
        self.assertEqual(layer()["name"], "large " * 400)

    def test_a_link_holds_the_scene_and_small_images_and_names_large_ones(self):
        self.refusals = [422]
        self.add_file("small.png", png(GREEN))
        small = self.copied_link()
        large = png(WHITE) + bytes(30_000)
        self.add_file("large.png", large)
        link = self.copied_link()
        self.assertIn("large.png", toast())
        click("#clear")
        page.driver.get(small[:-9])
        page.until(lambda: "damaged" in toast())
        page.driver.get(small)
        page.until(lambda: len(names()) == 3)
        self.assertEqual([pixel(100, 50), page.driver.current_url], [GREEN, daemon.url])
        page.driver.get(link)
        page.wait_for("#problem:not([hidden])")
        drop(self.folder / "small.png", self.folder / "large.png")
        page.wait_for("#problem[hidden]")
        self.assertEqual([pixel(100, 50), len(names())], [WHITE, 4])

    def test_a_saved_file_stands_alone_and_opens_again(self):
        self.add_file("inside.png", png(GREEN))
        saved = self.download("#save", "scene.json")
        with get("v1/composite", saved) as reply:
            self.assertEqual(reply.read(), self.download("#download", "blendd.png"))
        click("#clear")
        drop(self.file("scene.json", b"\xef\xbb\xbf" + saved.replace(b"\n", b"\r\n")))
        page.until(lambda: len(names()) == 3)
        self.assertEqual(pixel(100, 50), GREEN)


class OwnDaemon(PageTest):
    """Another port is another origin, so the browser has nothing stored for it."""

    def start(self, *flags, **options):
        self.daemon = Daemon(*flags, **options)

    def restart(self, *flags):
        self.daemon.stop()
        self.start(*flags, address=self.daemon.address)

    def setUp(self):
        super().setUp()
        self.addCleanup(lambda: self.daemon.stop())
        self.addCleanup(page.driver.get, "about:blank")

    def test_it_opens_on_an_example_and_notices_a_daemon_that_pauses_or_gains_assets(self):
        self.refusals = [404, "net::ERR_"]
        self.start()
        visit(self.daemon.url)
        self.assertEqual([pixel(0, 0), pixel(600, 100)[3]], [CLEAR, 255])
        self.assertRegex(page.texts("#time")[0], r"^[\d.]+ ms in blendd$")
        self.assert_every_control_is_named(60)
        light = page.run("return getComputedStyle(document.body).backgroundColor")
        self.look(1200, 720, "dark")
        self.assertNotEqual(page.run("return getComputedStyle(document.body).backgroundColor"), light)

        self.daemon.process.send_signal(signal.SIGSTOP)
        try:
            write(SQUARES)
            page.until(lambda: "not answering" in page.texts("#notice")[0], "the notice")
        finally:
            self.daemon.process.send_signal(signal.SIGCONT)
        page.wait_for("#notice:empty")
        self.assertEqual(pixel(30, 30), RED)

        click("#add-asset")
        page.until(lambda: "assets setting" in page.texts("#asset-dialog .note")[0])
        self.file("new.png", png(GREEN))
        self.restart("--assets", str(self.folder))
        page.wait_for("#asset-dialog [title='new.png'] img")

    def test_a_failed_thumbnail_is_tried_again(self):
        self.refusals = ["net::ERR_"]
        self.start()
        visit(self.daemon.url)
        page.run("window.failures = 0")
        self.replace_fetch('/"lime".*inside/.test(options.body) && failures++ < 1 ? Promise.reject(new TypeError()) : plain(path, options)')
        show({"canvas": CANVAS, "layers": [{"fill": "lime"}]})
        page.until(lambda: pixel(44, 34, ".pick canvas") == GREEN, "the thumbnail")
        self.assertEqual(page.run("return failures"), 2)

    def test_the_key_serves_assets_and_curl_and_work_can_be_copied_without_it(self):
        self.refusals = [401, 403, "net::ERR_"]
        (self.folder / "a & b").mkdir()
        self.file(f"a & b/{MARKUP}#1?.png", png(GREEN))
        self.start("--api-key", "the-right-key", "--assets", str(self.folder))
        visit(self.daemon.url)
        page.wait_for("#key-dialog[open]")
        press("a-wrong-k€y", Keys.ENTER)
        page.wait_for("#key-dialog[open] #key-problem:not(:empty)")
        press("the-right-key", Keys.ENTER)
        show(SQUARES)
        click("#add-asset")
        click("#asset-dialog .tile")
        page.wait_for("#asset-dialog .tile:focus img")
        self.assertEqual(page.texts("#asset-dialog .tile"), [f"{MARKUP}#1?.png"])
        press(Keys.ENTER)
        page.until(lambda: len(names()) == 3)
        self.assertEqual(pixel(100, 50), GREEN)
        command, result = self.run_copied_command(API_KEY="the-right-key")
        self.assertNotIn("the-right-key", command)
        self.assertEqual(result, self.download("#download", "blendd.png"))

        self.restart("--api-key", "another-good-key", "--assets", str(self.folder))
        click("#add-fill")
        page.wait_for("#key-dialog[open]")
        press(Keys.ESCAPE)
        page.wait_for("#notice button")
        click("#add-text")
        self.assertEqual(json.loads(self.download("#save", "scene.json")), scene())
        self.assertFalse(is_shown("#key-dialog"))
        click("#notice button")
        press("another-good-key", Keys.ENTER)
        page.wait_for("#problem[hidden]")
        page.wait_for("#notice:empty")
