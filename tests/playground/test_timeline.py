"""Animations in the playground."""

from selenium.webdriver import Keys

from pages import *


def clock():
    page.settle()
    return page.texts("#clock")[0]


class Timeline(PlaygroundTest):
    @main_path
    def test_keyframes_are_made_by_moving_a_layer_at_another_moment(self):
        self.assertFalse(is_shown("#timeline"))
        click("#keyframe")
        self.assertEqual(clock(), "0.00 / 2.00 s")
        self.assertEqual(scene()["output"], {"format": "webp"})
        choose("/output/format", "apng")
        page.find("#moment").send_keys(Keys.END)
        drag_on_canvas((40, 40), (140, 40))
        self.assertEqual([(keyframe["at"], keyframe["x"]) for keyframe in layer()["keyframes"]], [(0, 20), (2, 120)])
        page.find("#moment").send_keys(Keys.LEFT * 24)
        self.assertEqual([clock(), pixel(70, 30), pixel(69, 30)], ["1.00 / 2.00 s", RED, BLUE])
        self.assertEqual(field("/layers/1/x").get_property("value"), "70")
        click("#markers button")
        self.assertEqual(pixel(20, 30), RED)

    def test_an_eased_layer_is_dragged_from_where_it_is_drawn(self):
        show_layers(GROUND, {**SQUARE, "delay": 1, "keyframes": [{"at": 0, "x": 0, "easing": "ease-in"}, {"at": 1, "x": 100}]})
        page.find("#moment").send_keys(Keys.END, Keys.LEFT * 12)
        drag_on_canvas((50, 40), (60, 40))
        # CSS's ease-in has gone 31.5% of the way at half time.
        self.assertEqual(layer()["keyframes"][1], {"at": 0.5, "x": 42})

    def test_a_file_that_moves_is_played_and_the_download_is_the_animation(self):
        flipbook = {"image": {"asset": "two.png"}, "frames": {"columns": 2, "fps": 4}}
        put_asset("two.png", png(lambda x, y: GREEN if x < 10 else WHITE))
        show_layers(flipbook, output={"format": "apng"})
        animation = self.download("#download", "blendd.png")
        self.assertIn(b"acTL", animation)
        click("#clear")
        self.add_file("moving.png", animation)
        self.assertEqual([clock(), pixel(0, 0)], ["0.00 / 0.50 s", GREEN])
        page.find("#canvas").send_keys(Keys.SPACE)
        for colour in [WHITE, GREEN]:
            page.until(lambda: pixel(0, 0, "img#picture") == colour, "the next frame")
        press(Keys.SPACE)
        page.wait_for("#play[aria-label=Play]")
