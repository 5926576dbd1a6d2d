"""Images that are added, and the curl command that reads them."""

import base64
import json

from selenium.webdriver import ActionChains, Keys

from pages import *


class Adding(PlaygroundTest):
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
        hand_over("drop", MARKUP, b"%PDF-1.7\n")
        page.until(lambda: page.texts("#toast")[0].startswith(f"{MARKUP} was not added."))
        self.assertIn("PDF", page.texts("#toast")[0])
        self.assertEqual(scene(), SQUARES)

    def test_a_cut_off_jpeg_is_refused(self):
        self.refusals = [422]
        noise = base64.b64encode(png(lambda x, y: [x * y % 256, x * 7 % 256, y * 5 % 256, 255], 99, 99)).decode()
        with get("v1/composite", json.dumps({"layers": [{"image": noise}], "output": {"format": "jpeg"}}).encode()) as reply:
            jpeg = reply.read()
        drop(self.file("cut.jpg", jpeg[: len(jpeg) // 2]))
        page.until(lambda: toast().startswith("cut.jpg was not added."))
        self.assertEqual([scene(), pixel(30, 30)], [SQUARES, RED])

    def test_a_folder_and_json_that_is_no_scene_are_called_what_they_are(self):
        drop(self.folder, self.file("atlas.json", b'{"frames": []}'))
        page.until(lambda: "is a folder" in toast())
        self.assertRegex(toast(), "atlas.json was not opened.*no scene")
        self.assertEqual(scene(), SQUARES)

    def test_a_typed_canvas_size_stays(self):
        click("#clear")
        type_into("/canvas/width", "300")
        type_into("/canvas/height", "50")
        self.add_file("a.png", png(GREEN, 60, 40))
        self.assertEqual(scene()["canvas"], {"width": 300, "height": 50})

    def test_an_asset_is_found_by_double_click_and_shown_as_it_now_is(self):
        put_asset("adding/inner/veil.png", png([255, 0, 0, 128]))
        click("#add-asset")
        click("#asset-dialog .crumbs button")
        click("#asset-dialog [title=adding]")
        ActionChains(page.driver, duration=0).double_click(page.wait_for("[title='adding/inner']")).perform()
        page.until(lambda: pixel(0, 0, "[title$='veil.png'] img") == [255, 0, 0, 128])
        self.assertEqual(scene(), SQUARES)
        press(Keys.ESCAPE)
        put_asset("adding/inner/veil.png", png([0, 255, 0, 128], 30, 12))
        click("#add-asset")
        page.until(lambda: pixel(0, 0, "[title$='veil.png'] img") == [0, 255, 0, 128], "the new thumbnail")
        click("[title$='veil.png']")
        self.assertEqual(page.wait_for("#image-facts").text, "30 × 12 · PNG · straight alpha")


class Curl(PlaygroundTest):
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

    def test_a_file_that_is_added_again_is_read_by_its_own_name(self):
        self.add_file("logo.png", png(WHITE))
        click("#remove")
        self.add_file("logo.png", png(GREEN))
        self.assertEqual(self.run_copied_command()[1], self.download("#download", "blendd.png"))
        click("#undo")
        click("#undo")
        self.assertEqual(pixel(100, 50), WHITE)

    def test_a_broken_scene_is_copied_with_a_warning(self):
        self.refusals = [422]
        show_layers({"fill": "rde"})
        click("#copy-curl")
        self.assertRegex(page.find("#curl-warning").text, "fails as it is.*rde")
