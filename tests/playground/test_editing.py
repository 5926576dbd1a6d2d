"""The fields, the list of layers and Undo."""

import json

from selenium.webdriver import ActionChains, Keys

from pages import *


class Fields(PlaygroundTest):
    @main_path
    def test_blend_opacity_tint_and_blending_change_the_picture(self):
        choose("/layers/1/blend", "screen")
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

    def test_fills_and_text_are_added_and_text_stays_text(self):
        click("#add-fill")
        self.assertEqual(pixel(100, 50), [255, 176, 32, 255])
        click("#add-text")
        type_into("/layers/3/text", "<b>")
        page.settle()
        self.assertEqual(names(), ["<b>", "Fill", "square", "ground"])
        self.assertFalse(is_shown("#problem"))

    def test_an_empty_scene_says_what_the_properties_are_for(self):
        self.assertFalse(is_shown("#no-fields"))
        click("#clear")
        self.assertTrue(is_shown("#no-fields"))

    @main_path
    def test_a_fill_is_flat_linear_or_radial_with_stops_to_add_and_remove(self):
        self.refusals = [422]  # Half-typed colours.
        click("#clear")
        click("#add-fill")
        choose("/layers/0/fill:kind", "linear")
        click('[id="/layers/0/fill/stops:add"]')
        type_into("/layers/0/fill/stops/2", "lime")
        page.find("[aria-label='Stop 3 at']").send_keys("0.5")
        click("[aria-label='Remove stop 2']")
        self.assertEqual(layer(0)["fill"], {"linear": 90, "stops": ["#ffb020", {"at": 0.5, "color": "lime"}]})
        choose("/layers/0/fill:kind", "radial")
        self.assertEqual(pixel(62, 32), GREEN)
        choose("/layers/0/fill:kind", "flat")
        self.assertEqual([layer(0)["fill"], scene()["canvas"]], ["#ffb020", CANVAS])

    def test_the_arrow_keys_step_from_the_real_value(self):
        show_layers(GROUND, {"text": "Hi", "weight": "bold", "size": "{{size}}"}, variables={"size": 20})
        field("/layers/1/weight").send_keys(Keys.UP)
        field("/layers/1/size").send_keys(Keys.UP)
        self.assertEqual([layer()["weight"], layer()["size"]], [800, "{{size}}"])
        row("ground").click()
        field("/layers/0/width").send_keys(Keys.DOWN)
        self.assertEqual(layer(0)["width"], 199)

    def test_a_half_typed_value_is_no_error_until_it_is_left(self):
        self.refusals = [422]
        self.look(1200, 600)
        self.addCleanup(click, "#show-preview")
        click("#show-compare")
        page.wait_for("#modes[aria-busy=false]")
        page.run("compare.scrollTop = 90")
        for pointer, half, rest in [("/layers/1/x", "-", "5"), ("/layers/1/tint", "#ff", "0")]:
            type_into(pointer, half)
            page.settle()
            self.assertFalse(is_shown("#problem, [aria-invalid=true]:not(#json)"))
            self.assertEqual(page.run("return compare.scrollTop"), 90)
            press(rest)
        self.assertEqual([layer()["x"], layer()["tint"]], [-5, "#ff0"])
        press(Keys.BACKSPACE, Keys.TAB)
        page.wait_for('[id="/layers/1/tint"][aria-invalid=true]')
        self.assertEqual(page.run("return compare.scrollTop"), 90)

    def test_a_choice_takes_with_it_the_keys_that_it_would_make_wrong(self):
        show_layers(GROUND, {**SQUARE, "blend": "Blend One One", "fragment": "premultiplied"})
        choose("/layers/1/blend", "darken")
        choose("/layers/1/anchor", "bottom-right")
        self.assertEqual([pixel(199, 99), pixel(160, 60), pixel(159, 59)], [[0, 0, 0, 255]] * 2 + [BLUE])

    def test_a_group_is_made_and_laid_out_by_its_fields(self):
        click("#group")
        click("#add-fill")
        row("Group").click()
        choose("/layers/1/layout", "row")
        type_into("/layers/1/width", "200")
        type_into("/layers/1/height", "100")
        choose("/layers/1/justify", "space-between")
        self.assertEqual([pixel(0, 0), pixel(50, 0), pixel(199, 0)], [RED, BLUE, [255, 176, 32, 255]])
        choose("/layers/1/layout", "grid")
        self.assertEqual(pixel(100, 0), [255, 176, 32, 255])
        choose("/layers/1/layout", "")
        self.assertEqual(sorted(layer()), ["height", "layers", "name", "width"])

    def test_text_is_aligned_and_given_runs(self):
        """The block's width depends on the installed fonts, and is at most an em."""
        show_layers(GROUND, {"text": "███", "width": 200, "size": 40, "color": "red"})
        choose("/layers/1/align", "right")
        self.assertEqual([pixel(190, 25), pixel(10, 25)], [RED, BLUE])
        click('[id="/layers/1/text:add"]')
        type_into("/layers/1/text/1/text", "█")
        field("/layers/1/text/1/color").send_keys("white")
        self.refusals = [422]
        self.assertEqual([pixel(190, 25), pixel(155, 25)], [WHITE, RED])

    def test_every_key_of_the_schema_has_a_field_and_can_be_ticked_on(self):
        with get("openapi.json") as reply:
            schema = json.load(reply)["components"]["schemas"]["Layer"]
        put_asset("fields.png", png(GREEN))
        contents = {"fill": "red", "text": "a", "qr": "a", "image": {"asset": "fields.png"}}
        click('[id="layer:unfold"]')
        self.addCleanup(click, '[id="layer:unfold"]')
        for content, value in contents.items():
            show_layers({content: value, "width": 90})
            narrowed = next(kind["properties"] for kind in schema["oneOf"] if kind["required"] == [content])
            keys = {key for key, form in {**schema["properties"], **narrowed}.items() if form is not False}
            ids = page.run("return [...document.querySelectorAll('#layer-fields [id^=\"/\"]')].map(it => it.id)")
            self.assertEqual(keys - {id.split("/")[3].split(":")[0] for id in ids}, {"visible", "keyframes"} & keys)
            for key in {"shadow", "border", "stroke", "crop", "adjust", "tile"} & keys:
                click(f'[id="/layers/0/{key}"]')
            page.settle()
            self.assertEqual(page.texts("#problem-detail"), [""])

    @main_path
    def test_a_template_is_tried_with_samples_that_leave_its_defaults_alone(self):
        self.refusals = [422]
        variables = {"Shades": ["red", "lime"], "label": None}
        bars = {"layout": "row", "layers": [{"each": "Shades", "fill": "{{item}}", "width": 50, "height": 50}]}
        show_layers(bars, {"text": "{{label}}", "y": 50}, variables=variables)
        self.assertEqual([pixel(25, 25), pixel(75, 25)], [RED, GREEN])
        type_into("/variables/Shades", '["blue"]')
        self.assertEqual([pixel(25, 25), pixel(75, 25)], [BLUE, CLEAR])
        type_into("/layers/1/y", "60")
        self.assertEqual(scene()["variables"], variables)
        click("#reset-samples")
        self.assertEqual(pixel(75, 25), GREEN)


class Undoing(PlaygroundTest):
    def test_each_change_of_a_field_is_one_step(self):
        self.hold_the_clock()
        for value in ["30", "40", "50"]:
            type_into("/layers/1/x", value)
        for mode in ["screen", "darken", "lighten"]:
            choose("/layers/1/blend", mode)
        steps = []
        for _ in range(6):
            click("#undo")
            steps.append((layer()["x"], layer().get("blend")))
        self.assertEqual(steps, [(50, "darken"), (50, "screen"), (50, None), (40, None), (30, None), (20, None)])

    def test_a_pause_in_typing_begins_a_new_step(self):
        self.hold_the_clock()
        type_into("/layers/1/name", "one")
        page.run("heldTime = 5000")
        press(" two")
        click("#undo")
        self.assertEqual(layer()["name"], "one")
        click("#undo")
        self.assertEqual(layer()["name"], "square")

    def test_each_pasted_scene_is_one_step_and_the_keys_work_in_the_json(self):
        for colour in ["lime", "white"]:
            paste(json.dumps({"canvas": CANVAS, "layers": [{"fill": colour}]}))
        press(Keys.CONTROL, "z")
        self.assertEqual(pixel(0, 0), GREEN)
        press(Keys.CONTROL, "y")
        self.assertEqual(pixel(0, 0), WHITE)


class Listing(PlaygroundTest):
    @main_path
    def test_layers_are_reordered_by_pointer(self):
        actions = ActionChains(page.driver, duration=0).click_and_hold(row("square"))
        actions.move_to_element_with_offset(row("ground"), 0, 15).release().perform()
        self.assertEqual(names(), ["ground", "square"])
        self.assertEqual(pixel(30, 30), BLUE)

    @main_path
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

    def test_a_carried_row_scrolls_the_list_and_escape_puts_it_back(self):
        show_layers(*({"name": str(number), "fill": "red"} for number in range(30)))
        before = names()
        first, scroller = rectangle(".pick"), rectangle("#layer-scroller")
        start, below = (100, round(first["top"] + 20)), (100, round(scroller["bottom"] + 40))
        mouse(start, (100, start[1] + 100), release=False)
        ActionChains(page.driver).send_keys(Keys.ESCAPE).perform()
        let_go()
        self.assertEqual(names(), before)
        mouse(start, below, release=False)
        page.wait_for("#layers li:last-child.below")
        let_go()
        self.assertEqual(names(), [*before[1:], before[0]])

    def test_a_row_is_carried_into_a_group(self):
        show_layers({"name": "row", "layout": "row", "padding": 5, "layers": []}, {**SQUARE, "anchor": "center"})
        ActionChains(page.driver, duration=0).click_and_hold(row("square")).move_to_element_with_offset(row("row"), 0, 15).release().perform()
        self.assertEqual([pixel(5, 5), pixel(4, 4)], [RED, CLEAR])
