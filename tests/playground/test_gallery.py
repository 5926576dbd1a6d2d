"""The gallery of assets."""

import os
from urllib.parse import parse_qsl, urlsplit

from selenium.webdriver import Keys

from browser import Daemon
from pages import *

HALF_RED = [255, 0, 0, 128]


def tiles():
    return page.texts("main .tile .caption")


def address():
    return dict(parse_qsl(urlsplit(page.driver.current_url).query))


def open_gallery(query=""):
    """Once the page is loaded, it is led by its address, as Back and Forward do."""
    if not page.driver.current_url.startswith(f"{daemon.url}gallery"):
        return visit(f"{daemon.url}gallery?{query}")
    page.run("history.pushState(null, '', arguments[0]); dispatchEvent(new PopStateEvent('popstate'))", f"gallery?{query}")


class Gallery(PageTest):
    @classmethod
    def setUpClass(cls):
        put_asset("fx/Deep/Spark.png", png(GREEN))
        put_asset(f"fx/{MARKUP}#?&%.png", png(WHITE))
        put_asset("fx/spark.png.meta", b"guid: 1")
        put_asset("fx/veil.png", png(HALF_RED))
        put_asset("level.png", png(BLUE, 40, 20))
        for name in "abc":
            put_asset(f"steps/{name}.png", png(RED))

    @main_path
    def test_folders_and_search_show_images_and_the_keyboard_leads_through_them(self):
        open_gallery("folder=fx")
        page.until(lambda: tiles() == [f"{MARKUP}#?&%.png", "Deep", "veil.png"])
        page.until(lambda: pixel(0, 0, ".tile img") == WHITE)
        page.find("main .tile").send_keys(Keys.RIGHT, Keys.LEFT, Keys.ENTER)
        self.assertEqual([pixel(0, 0), page.texts("#name")], [WHITE, [f"{MARKUP}#?&%.png"]])
        press(Keys.RIGHT)
        page.until(lambda: page.texts("#facts") == ["20 × 10 · PNG · straight alpha"])
        press(Keys.ESCAPE)
        page.wait_for(".tile[title='fx/veil.png']:focus")
        press("/")
        press("SPARK")
        page.until(lambda: tiles() == ["Spark.png"] and address() == {"folder": "fx", "search": "SPARK"})
        page.driver.back()
        page.until(lambda: len(tiles()) == 3)

    @main_path
    def test_a_view_is_all_in_its_link_and_opens_in_the_playground(self):
        open_gallery("asset=fx/veil.png")
        choose("blend", "additive")
        click("#over")
        click("#asset-dialog .crumbs button")
        click("#asset-dialog [title='level.png']")
        page.until(lambda: pixel(20, 10) == [128, 0, 255, 255])
        click("#blending [value=linear]")
        page.find("#stage").send_keys("1+++")
        page.until(lambda: address().get("zoom") == "3")
        reload()
        self.assertEqual([pixel(20, 10), pixel(0, 0), rectangle("#picture")["width"]], [[188, 0, 255, 255], BLUE, 120])
        self.assertEqual(page.run("return getComputedStyle(document.getElementById('picture')).imageRendering"), "pixelated")
        click("#open-in-playground")
        page.until(lambda: names() == ["veil.png", "level.png"])
        self.assertEqual(pixel(20, 10), [188, 0, 255, 255])

    def test_a_swipe_shows_two_assets_and_its_link_keeps_the_place(self):
        open_gallery("asset=fx/Deep/Spark.png&against=level.png&show=swipe")
        self.assertEqual([pixel(20, 10), pixel(0, 0), pixel(0, 0, "#other img")], [GREEN, CLEAR, BLUE])
        drag_on_canvas((20, 10), (10, 10))
        split = float(dict(parse_qsl(urlsplit(self.copied_link()).query))["split"])
        self.assertAlmostEqual(split, 0.25, delta=1 / rectangle("#picture")["width"])
        self.assert_every_control_is_named(20)
        self.look(390, 720)
        self.assert_fits_a_phone()
        self.assertLess(rectangle("#stage")["bottom"], 720)

    def test_channels_the_sheet_of_blends_and_a_difference_are_the_daemons(self):
        put_asset("hidden.png", png(lambda x, y: [200, 100, 0, 0] if x < 3 else GREEN))
        open_gallery("asset=hidden.png")
        for channel, colour in [("rgb", [200, 100, 0, 255]), ("g", [100, 100, 100, 255]), ("a", [0, 0, 0, 255]), ("rgba", CLEAR)]:
            click(f"#channel [value={channel}]")
            self.assertEqual(pixel(0, 0), colour)
        click("#modes [value=difference]")
        page.wait_for("#asset-dialog[open] [type=search]").send_keys("deep/spark")
        click("#asset-dialog [title='fx/Deep/Spark.png']")
        page.until(lambda: page.texts("#remark") == ["30 pixels differ"])
        self.assertEqual([pixel(0, 0), pixel(3, 0)], [WHITE, [0, 0, 0, 255]])
        click("#modes [value=blends]")
        page.settle()
        with get("v1/preview/hidden.png") as reply:
            width = int.from_bytes(reply.read()[16:20])
        self.assertEqual(page.run("return document.getElementById('picture').naturalWidth"), width)

    def test_a_flipbook_plays_as_an_animated_file_and_pauses_at_any_frame(self):
        put_asset("sheet.png", png(lambda x, y: [RED, GREEN, BLUE, WHITE][x // 10 + y // 5 * 2]))
        open_gallery("asset=sheet.png")
        field("columns").send_keys("2")
        field("rows").send_keys("2")
        page.until(lambda: page.texts("#clock") == ["4 frames"])
        page.settle()
        played = page.run("return fetch('v1/composite', {method: 'POST', body: arguments[0]}).then(reply => reply.text())", self.handed_over())
        self.assertIn("acTL", played)
        page.find("#moment").send_keys(Keys.RIGHT, Keys.RIGHT)
        self.assertEqual([pixel(0, 0), pixel(9, 4), pixel(10, 0), page.texts("#clock")], [BLUE, BLUE, CLEAR, ["3 / 4"]])
        page.until(lambda: address().get("frame") == "3")
        click("#modes [value=blends]")
        click("#play")
        page.settle()
        self.assertFalse(is_shown("#problem"))

    def handed_over(self):
        """The scene that the view is drawn with."""
        return page.run("return import('./playground/shared/link.js').then(link => link.readLink(arguments[0].hash))", page.find("#open-in-playground"))["text"]

    def open_with_a_late_listing(self, asset):
        """The listing of its folder comes only after `release_the_listing`."""
        open_gallery()
        page.run("window.held = new Promise(resolve => (window.release = resolve))")
        self.replace_fetch("path.startsWith('v1/assets?') ? held.then(() => plain(path, options)) : plain(path, options)")
        open_gallery(f"asset={asset}")

    def release_the_listing(self):
        page.run("release()")
        page.until(lambda: page.texts("main .browser .note") == ["3 items"], "the listing")

    def test_every_step_counts_while_the_listing_is_on_its_way(self):
        self.open_with_a_late_listing("steps/a.png")
        press("]]")
        self.release_the_listing()
        page.until(lambda: page.texts("#name") == ["c.png"], "the second step")

    def test_a_late_listing_neither_reopens_an_asset_nor_takes_the_focus_from_the_search(self):
        self.open_with_a_late_listing("steps/a.png")
        press("]", Keys.ESCAPE, "/")
        self.release_the_listing()
        self.assertEqual([is_shown("#asset"), is_shown("[type=search]:focus")], [False, True])

    def test_a_changed_file_shows_by_itself(self):
        self.refusals = [404]
        put_asset("live/a.png", png(RED))
        open_gallery("folder=live")
        page.until(lambda: pixel(0, 0, "[title='live/a.png'] img") == RED)
        put_asset("live/a.png", png(GREEN))
        put_asset("live/b.png", png(WHITE))
        page.until(lambda: tiles() == ["a.png", "b.png"] and pixel(0, 0, "[title='live/a.png'] img") == GREEN)
        click("[title='live/a.png']")
        self.assertEqual(pixel(0, 0), GREEN)
        put_asset("live/a.png", png(BLUE, 8, 8))
        page.until(lambda: pixel(0, 0) == BLUE and page.texts("#facts") == ["8 × 8 · PNG · opaque"])
        open_gallery("asset=live/absent.png")
        page.until(lambda: "no asset" in page.texts("#problem-detail")[0] and not is_shown("#picture"))

    def test_a_large_folder_behind_a_key_is_paged_and_only_what_is_in_sight_is_in_the_page(self):
        self.refusals = [401, "net::ERR_"]
        first = self.file("0000.png", png(GREEN))
        for number in range(1, 1300):
            os.link(first, self.folder / f"{number:04}.png")
        guarded = Daemon("--api-key", "the-right-key", "--assets", str(self.folder))
        self.addCleanup(guarded.stop)
        self.addCleanup(page.driver.get, "about:blank")
        visit(f"{guarded.url}gallery?asset=0499.png")
        page.wait_for("#key-dialog[open]")
        press("the-right-key", Keys.ENTER)
        self.assertEqual(pixel(0, 0), GREEN)
        click("#next")
        page.until(lambda: page.texts("#name") == ["0500.png"])
        click("#back")
        page.wait_for(".tile[title='0500.png']:focus img")
        page.until(lambda: press(Keys.END) or tiles()[-1] == "1299.png", "the last page")
        self.assertLess(len(tiles()), 100)
        self.assertEqual(page.texts("main .browser .note"), ["1,300 items"])
