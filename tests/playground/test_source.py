"""The JSON editor, and the daemon's complaints."""

import base64
import json
import signal

from selenium.webdriver import Keys

from pages import *


class Source(PlaygroundTest):
    def test_a_wrong_value_is_shown_in_the_json_the_list_and_its_field(self):
        self.refusals = [422]
        show('{"canvas": {"width": 9, "height": 9},\n"Layers": [{"fill": "red"},\n{"fill": "red",\n"BLEND": "%s"}]}' % MARKUP)
        self.assertIn(MARKUP, page.find("#problem-detail").text)
        self.assertEqual(page.texts("#lines span.wrong"), ['"BLEND"', ":", f'"{MARKUP}"'])
        self.assertEqual(page.texts("#problem-place"), ["Line 4"])
        self.assertEqual(page.texts("#layers .wrong small"), [f"fill · {MARKUP}"])
        self.assertEqual(field("/layers/1/blend").get_attribute("aria-invalid"), "true")
        choose("/layers/1/blend", "normal")
        self.assertEqual(pixel(0, 0), RED)
        self.assertFalse(is_shown("#problem"))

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
        page.run("window.unanswered = 0")
        self.replace_fetch("(unanswered++, plain(path, options).finally(() => unanswered--))")
        # While the daemon is stopped, the first request is sure to be out when the second edit is made.
        daemon.process.send_signal(signal.SIGSTOP)
        try:
            write(slow)
            write({**SQUARES, "layers": [{"fill": "white"}]})
        finally:
            daemon.process.send_signal(signal.SIGCONT)
        page.until(lambda: page.run("return unanswered") == 0)
        self.assertEqual(pixel(50, 50), WHITE)
        self.assertFalse(is_shown("#problem"))

    def test_a_missing_comma_is_named_at_its_own_line(self):
        self.refusals = [400]
        show('{"layers": [\n{"fill": "red"\n"x": 1}]}')
        self.assertIn("comma", page.texts("#problem-detail")[0])
        self.assertEqual(page.texts("#lines div.wrong"), ['{"fill": "red"'])
        click("#problem-place")
        self.assertEqual(page.run("return json.value.slice(json.selectionEnd)"), '\n"x": 1}]}')

    def test_a_wrong_key_can_be_removed_and_an_unknown_asset_has_a_suggestion(self):
        self.refusals = [404, 422]
        put_asset("logo.png", png(GREEN))
        show_layers({"image": {"asset": "lgoo.png"}, "opactiy": 1})
        click("#remove-key")
        page.settle()
        self.assertIn('did you mean "logo.png"', page.texts("#problem-detail")[0].lower())
        type_into("/layers/0/image/asset", "logo.png")
        self.assertEqual(pixel(0, 0), GREEN)

    def test_long_base64_is_folded_in_the_editor_but_sent_and_copied_whole(self):
        whole = json.dumps({"layers": [{"image": base64.b64encode(png(GREEN) + bytes(750_000)).decode()}]})
        paste(whole)
        press(" ")
        self.assertLess(len(text()), 100)
        self.assertEqual(pixel(0, 0), GREEN)
        press(Keys.CONTROL, "a", "c")
        self.assertTrue(clipboard() == whole + " ")
