"""Picking, moving, resizing and zooming on the picture, with a mouse and with fingers."""

from selenium.webdriver import ActionChains, Keys

from pages import *


def frame():
    page.settle()
    return page.run("const {x, y, width, height} = document.querySelector('#outline path').getBBox(); return [x, y, width, height].map(Math.round)")


def touch(*steps):
    """Each step has a point of the screen for each finger."""
    for index, points in enumerate([*steps, []]):
        kind = "touchStart" if index == 0 else "touchMove" if points else "touchEnd"
        page.devtools("Input.dispatchTouchEvent", type=kind, touchPoints=[{"x": x, "y": y, "id": id} for id, (x, y) in enumerate(points)])


class Mouse(PlaygroundTest):
    @main_path
    def test_dragging_moves_the_layer_under_the_pointer_and_is_undone_at_once(self):
        self.assertEqual(frame(), [20, 20, 40, 40])
        row("ground").click()
        self.assertEqual(frame(), [0, 0, 200, 100])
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

    def test_a_title_is_dragged_from_between_its_letters(self):
        show_layers(GROUND, {"text": "I      I", "size": 40, "x": 10})
        row("ground").click()
        drag_on_canvas((50, 25), (60, 45))
        self.assertEqual([layer(0), layer()["x"], layer()["y"]], [GROUND, 20, 20])

    def test_what_is_seen_is_picked_and_delete_removes_it(self):
        put_asset("ring.png", png(lambda x, y: GREEN if x < 20 else CLEAR, 200, 100))
        unseen = [{"fill": "lime", "opacity": 0}, {"opacity": 0, "layers": [{"fill": "lime"}]}, {"fill": "lime", "tint": "#fff0"}]
        show_layers(GROUND, SQUARE, *unseen, {"name": "ring", "image": {"asset": "ring.png"}})
        page.until(lambda: [pixel(9, 34, ".pick canvas"), pixel(44, 34, ".pick canvas")] == [GREEN, CLEAR], "the thumbnail")
        for point, name in [((100, 80), "ground"), ((5, 80), "ring"), ((40, 40), "square")]:
            drag_on_canvas(point)
            self.assertEqual(selection(), name)
        press(Keys.DELETE)
        self.assertNotIn("square", names())

    def test_a_layer_is_not_picked_by_the_holes_of_the_one_that_had_its_place(self):
        show_layers(GROUND, {"fill": {"linear": 90, "stops": ["lime", "lime", "#0f00", "#0f00"]}})
        page.until(lambda: pixel(9, 34, ".pick canvas") == GREEN, "the thumbnail")
        # No later thumbnail arrives, so the click is sure to come before the new layer's.
        self.replace_fetch("""/"inside"/.test(options.body)
            ? new Promise((_, reject) => options.signal.addEventListener('abort', reject)) : plain(path, options)""")
        show_layers(GROUND, {"name": "solid", "fill": "white"})
        row("ground").click()
        drag_on_canvas((180, 50))
        self.assertEqual(selection(), "solid")

    def test_a_turned_layer_is_framed_and_picked_where_it_is_drawn(self):
        show_layers(GROUND, {**SQUARE, "x": 60, "y": 40, "width": 80, "height": 20, "rotate": "0.25turn"})
        self.assertEqual(frame(), [90, 10, 20, 80])
        for point, name in [((70, 50), "ground"), ((100, 20), "square")]:
            drag_on_canvas(point)
            self.assertEqual(selection(), name)

    def test_escape_cancels_a_drag(self):
        drag_on_canvas((40, 40), (90, 50), release=False)
        self.assertEqual(layer()["x"], 70)
        ActionChains(page.driver).send_keys(Keys.ESCAPE).perform()
        let_go()
        self.assertEqual(scene(), SQUARES)

    @main_path
    def test_a_handle_resizes_and_the_opposite_corner_stays_whatever_the_anchor_and_turn(self):
        places = [{"x": 20, "y": 20}, {"anchor": "center", "x": -60, "y": -10}, {"anchor": "bottom-right", "x": 140, "y": 40, "rotate": 90}]
        for place in places:
            with self.subTest(place):
                show_layers(GROUND, {**SQUARE, **place})
                drag_on_canvas((60, 60), (100, 80))
                self.assertEqual(frame(), [20, 20, 80, 60])

    def test_a_picture_keeps_its_shape_and_one_in_perspective_has_its_corners_moved(self):
        put_asset("wide.png", png(GREEN, 80, 40))
        show_layers({"image": {"asset": "wide.png"}})
        drag_on_canvas((80, 40), (120, 60))
        self.assertEqual(layer(0), {"image": {"asset": "wide.png"}, "width": 120})
        show_layers({"fill": "red", "corners": [[10, 10], [90, 20], [90, 80], [10, 90]]})
        drag_on_canvas((90, 20), (120, 30))
        self.assertEqual(layer(0)["corners"], [[10, 10], [120, 30], [90, 80], [10, 90]])

    def test_dragging_follows_the_zoom(self):
        self.addCleanup(click, ".zoom-reading")
        page.find("#canvas").send_keys("++")
        self.assertEqual([page.texts(".zoom-reading"), rectangle("#picture")["width"]], [["200%"], 400])
        drag_on_canvas((40, 40), (50, 45))
        self.assertEqual(frame(), [30, 25, 40, 40])


class SmallScreens(PlaygroundTest):
    def assert_in_sight(self, selector):
        box = rectangle(selector)
        hit = page.run("return document.elementFromPoint(arguments[0], arguments[1]).closest('#view')", box["left"] + 9, box["top"] + 9)
        self.assertTrue(hit and box["top"] >= 0 and box["bottom"] <= page.run("return innerHeight"), box)

    def test_the_picture_and_an_error_stay_in_sight(self):
        self.refusals = [422]
        self.look(390, 720)
        self.assert_fits_a_phone()
        type_into("/layers/1/width", "10")
        field("/layers/1/opacity").send_keys(Keys.LEFT)
        page.settle()
        self.assert_in_sight("#picture")
        self.assertGreater(rectangle(":focus")["top"], rectangle("#view")["bottom"])
        for size in [(900, 700), (800, 380), (320, 640)]:
            page.look(*size)
            show({"canvas": CANVAS, "layers": [{"fill": "red", "opactiy": size[0]}]})
            self.assert_in_sight("#problem")
        self.assert_fits_a_phone()

    def test_fingers_scroll_zoom_and_take_a_small_layer_that_they_just_miss(self):
        self.look(390, 720)
        show_layers({**SQUARE, "width": 12, "height": 12}, {"name": "photo", "fill": "#00f4"})
        row("photo").send_keys(Keys.ALT, Keys.DOWN)
        before = scene()
        page.run("scrollTo(0, 0)")
        x, y = on_screen(150, 80)
        # The page glides on after the swipe, and a touch meanwhile would only stop it.
        page.run("window.hasRested = false; document.addEventListener('scrollend', () => (hasRested = scrollY > 0))")
        touch([(x, y)], [(x, y - 30)], [(x, y - 60)])
        page.until(lambda: page.run("return hasRested"), "the page to scroll and come to rest")
        self.assertEqual(scene(), before)

        click(".pick")
        type_into("/layers/1/x", "20")
        x, y = on_screen(8, 26)
        touch([(x, y)], [(x + 15, y)], [(x + 30, y)])
        page.until(lambda: layer()["x"] == 50, "the square to move")
        self.assertEqual(field("/layers/1/x").get_property("value"), "50")

        self.addCleanup(click, ".zoom-reading")
        before = scene()
        x, y = on_screen(100, 70)
        touch([(x - 20, y), (x + 20, y)], [(x - 40, y), (x + 40, y)], [(x - 60, y), (x + 60, y)])
        page.until(lambda: page.texts(".zoom-reading") == ["300%"], "the zoom")
        self.assertEqual(scene(), before)
