"""The files of the pages, and how the playground opens."""

import json
import unittest
import urllib.error
from pathlib import Path

from pages import *


class Serving(unittest.TestCase):
    def test_every_file_is_served_as_it_is_under_a_strict_policy(self):
        root = Path("server/web/page")
        for file in filter(Path.is_file, root.rglob("*")):
            name = str(file.relative_to(root))
            with self.subTest(name), get({"index.html": "", "gallery.html": "gallery"}.get(name, f"playground/{name}")) as reply:
                self.assertEqual(reply.read(), file.read_bytes())
                self.assertIn("default-src 'none'", reply.headers["Content-Security-Policy"])
                self.assertNotRegex(reply.headers["Content-Security-Policy"], r"unsafe|\*|http|data:")

    def test_an_unknown_file_is_not_found(self):
        with self.assertRaises(urllib.error.HTTPError) as refused:
            get("playground/absent.js")
        with refused.exception as reply:
            self.assertEqual(json.load(reply)["code"], "not-found")


class Examples(PlaygroundTest):
    def test_every_example_draws_on_a_daemon_that_lacks_its_assets(self):
        shipped = [*Path("docs/scenes/cookbook").glob("*.json"), *Path("config/templates").glob("*.json")]
        shipped = [file for file in shipped if '"atlas"' not in file.read_text()]
        click("#open")
        page.until(lambda: len(page.texts("#examples .tile:has(img, [title])")) == 1 + len(shipped), "the examples")
        self.assertEqual(page.texts("#examples .tile:not(:has(img))"), [])
        click("#examples [title='Card template']")
        self.hold_the_clock()
        type_into("/variables/title", "Mine")
        self.assertEqual(pixel(0, 0)[3], 255)
        self.assertFalse(is_shown("#problem"))
        click("#undo")
        click("#undo")
        self.assertEqual(scene(), SQUARES)
