"""Random trees of layers, held to the boxes that Chromium gives the same CSS; and QR codes, held to a scanner."""

import base64
import json
import os
import random
import subprocess
import unittest
import urllib.request
from pathlib import Path

from browser import Browser, Daemon

SEED, TREES = int(os.environ.get("SEED", 1)), int(os.environ.get("TREES", 150))
ALIGNMENTS = ["start", "center", "end", "stretch", "baseline"]
WORDS = "a of the and row grid wrap layer boxes within padding".split()


class Trees:
    """Sizes are chosen so that many groups overflow, and many layers shrink. `features` adds kinds of key."""

    def __init__(self, seed, features):
        self.random, self.features = random.Random(seed), features

    def maybe(self, chance, feature=None, **keys):
        return keys if (not feature or feature in self.features) and self.random.random() < chance else {}

    def length(self, least, most):
        if "percent" in self.features and self.random.random() < 0.3:
            return f"{self.random.randint(10, 110)}%"
        return self.random.randint(least, most)

    def member_keys(self):
        number, choice = self.random.randint, self.random.choice
        return {
            **self.maybe(0.25, grow=choice([0.3, 1, 1, 2, 3])),
            **self.maybe(0.3, shrink=choice([0, 0.4, 1, 1, 3])),
            **self.maybe(0.15, align_self=choice(ALIGNMENTS)),
            **self.maybe(0.2, margin=[choice([number(0, 9), number(0, 9), number(-4, 0), "auto"]) for _ in range(number(1, 4))]),
            **self.maybe(0.1, min_width=self.length(10, 120)),
            **self.maybe(0.1, max_width=self.length(30, 200)),
            **self.maybe(0.1, min_height=self.length(10, 90)),
            **self.maybe(0.1, max_height=self.length(20, 150)),
            **self.maybe(0.05, x=number(-9, 9), y=number(-9, 9)),
        }

    def leaf(self):
        number = self.random.randint
        size = {**self.maybe(0.8, width=self.length(5, 160)), **self.maybe(0.8, height=self.length(5, 120))}
        if "text" in self.features and self.random.random() < 0.6:
            words = " ".join(self.random.choices(WORDS, k=number(1, 9)))
            return {"text": words, "size": number(10, 24), **self.maybe(0.5, line_height=1.5), "min_width": 130}
        if "image" in self.features and self.random.random() < 0.6:
            crop = {"width": number(40, 64), "height": number(40, 64)}
            return {"image": {"ref": "any"}, "crop": crop, **{key: size[key] for key in size if number(0, 1)}}
        return {"fill": "red", **size, **self.maybe(0.04, absolute=True, width=number(5, 50), height=number(5, 50), margin=0)}

    def group(self, depth):
        number, choice = self.random.randint, self.random.choice
        layout = choice(["row", "column", *["grid"] * ("grid" in self.features)])
        # The width of a wrapping column depends on its height and the other way round, which CSS leaves open.
        column_width = {"width": number(60, 500)} if layout == "column" else {}
        return {
            "layout": layout,
            "layers": [self.layer(depth - 1) for _ in range(number(1, 5))],
            **({"columns": number(1, 3)} if layout == "grid" else self.maybe(0.3, "wrap", wrap=True, **column_width)),
            **self.maybe(0.4, width=self.length(60, 500)),
            **self.maybe(0.4, height=self.length(60, 400)),
            **self.maybe(0.6, gap=[number(0, 12) for _ in range(number(1, 2))]),
            **self.maybe(0.6 * (layout != "grid"), justify=choice(["start", "center", "end", "space-between", "space-around", "space-evenly"])),
            **self.maybe(0.6, align=choice(ALIGNMENTS)),
        }

    def layer(self, depth):
        number = self.random.randint
        content = self.group(depth) if depth and self.random.random() < 0.45 else self.leaf()
        insets = {**self.maybe(0.4, padding=[number(0, 9) for _ in range(number(1, 4))]), **self.maybe(0.15, border={"width": number(1, 4)})}
        return {**self.member_keys(), **insets, **content}

    def scene(self):
        return {"canvas": {"width": 640, "height": 480}, "layers": [self.group(int(os.environ.get("DEPTH", 3)))]}


class LayoutTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.daemon = Daemon("--max-depth", "64")
        cls.addClassCleanup(cls.daemon.stop)
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.stop)
        cls.browser.driver.get("data:text/html,<!doctype html><body>")
        cls.image = base64.b64encode(cls.post("composite", {"layers": [{"fill": "red", "width": 64, "height": 64}]})).decode()

    @classmethod
    def post(cls, route, scene):
        with urllib.request.urlopen(f"{cls.daemon.url}v1/{route}", json.dumps(scene).encode()) as reply:
            return reply.read()

    def edges(self, scene):
        boxes = json.loads(self.post("layout", {**scene, "images": {"any": self.image}}))["layers"]
        return {box["pointer"]: [box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]] for box in boxes}

    def expect_chromiums_boxes(self, *features, tolerance=1):
        trees = Trees(SEED, features)
        scenes = [trees.scene() for _ in range(TREES)]
        wrong = []
        for scene, wanted in zip(scenes, self.browser.run(Path(__file__).with_name("as_css.js").read_text(), scenes)):
            got = self.edges(scene)
            self.assertEqual(got.keys(), wanted.keys())
            apart = [at for at in got if max(abs(a - b) for a, b in zip(got[at], wanted[at])) > tolerance]
            wrong += [f"{at} is at {got[at]}, in Chromium {wanted[at]}: {json.dumps(scene['layers'], separators=',:')}" for at in apart[:1]]
        if wrong:
            self.fail(f"{len(wrong)} of {TREES} trees differ. In the smallest, {min(wrong, key=len)}")

    def test_rows_and_columns(self):
        self.expect_chromiums_boxes()

    def test_wrapping(self):
        self.expect_chromiums_boxes("wrap")

    def test_a_line_that_overflows_a_wrapping_column_widens_its_other_layers(self):
        row = {"layout": "row", "wrap": True, "layers": [{"fill": "red", "width": 48}, {"fill": "red", "width": 71}]}
        column = {"layout": "column", "wrap": True, "width": 88, "align": "start", "layers": [row, {"fill": "red", "width": 95}]}
        scene = {"canvas": {"width": 640, "height": 480}, "layers": [column]}
        wanted = self.browser.run(Path(__file__).with_name("as_css.js").read_text(), [scene])[0]
        self.assertEqual([boxes["/layers/0/layers/0"][2] for boxes in (self.edges(scene), wanted)], [95, 95])

    def test_percentages(self):
        self.expect_chromiums_boxes("percent")

    def test_grids(self):
        self.expect_chromiums_boxes("grid")

    def test_images(self):
        self.expect_chromiums_boxes("image")

    def test_text(self):
        self.expect_chromiums_boxes("text")

    def test_deep_nesting_is_measured_once(self):
        """Measuring each level twice would take 2^60 steps, and so end at the deadline."""
        layer = {"text": "some words that wrap", "size": 10}
        for level in range(60):
            layout = ["row", "column", "grid"][level % 3]
            layer = {"layout": layout, "align": "baseline", "wrap": level % 2 == 0, "grow": 1, "padding": 1, "layers": [layer, {"text": "x"}]}
        boxes = json.loads(self.post("layout", {"canvas": {"width": 640, "height": 480}, "layers": [layer]}))["layers"]
        self.assertEqual(len(boxes), 121)

    def test_qr_codes_scan(self):
        for level, text, keys in [("L", "42", {}), ("H", "https://example.com/?seat=Å7", {"width": 333, "height": 250}), ("M", "x" * 900, {})]:
            picture = self.post("composite", {"layers": [{"qr": text, "level": level, "color": "navy", "background": "white", **keys}]})
            scanned = subprocess.run(["zbarimg", "-q", "--raw", "--oneshot", "-Sbinary", "png:-"], input=picture, capture_output=True)
            self.assertEqual(scanned.stdout.decode().strip(), text)


if __name__ == "__main__":
    unittest.main()
