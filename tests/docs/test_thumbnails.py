"""The examples of docs/thumbnails.md, as they stand in the page, in Chromium."""

import re
import sys
import unittest
from pathlib import Path

sys.path += ["tests/playground", "tests/source"]
from browser import Browser, Daemon
from stores import Origin, opener

PAGE = Path("docs/thumbnails.md").read_text()
SIZE_OF = """const [url, done] = arguments, image = new Image();
             image.onload = image.onerror = () => done([image.naturalWidth, image.naturalHeight]);
             image.src = url;"""


class Thumbnails(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.daemon = Daemon("--assets", "config/assets")
        cls.addClassCleanup(cls.daemon.stop)
        html = f"<!doctype html><body style='margin: 0'>{cls.example('html')}".encode()
        cls.site = Origin(lambda _: (200, {"Content-Type": "text/html"}, html))
        cls.addClassCleanup(cls.site.stop)
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.stop)

    @classmethod
    def example(cls, language):
        return re.search(f"```{language}\n(.*?)```", PAGE, re.S)[1].replace("http://127.0.0.1:8080/", cls.daemon.url)

    def size_of(self, url):
        return self.browser.driver.execute_async_script(SIZE_OF, url)

    def test_each_screen_gets_its_width_over_a_small_placeholder(self):
        for width, scale, wanted in (400, 1, [400, 225]), (1440, 1, [800, 450]), (1440, 2, [1200, 675]):
            self.browser.look(width=width, scale=scale)
            self.browser.driver.get(self.site.url)
            # A lazy image is fetched only after the page has loaded.
            chosen = self.browser.until(lambda: self.browser.run("return document.images[0].currentSrc"), "the image")
            self.assertEqual(self.size_of(chosen), wanted)
        placeholder = self.browser.run("return getComputedStyle(document.images[0]).backgroundImage").split('"')[1]
        self.assertEqual(self.size_of(placeholder), [32, 18])
        with opener.open(placeholder) as response:
            self.assertLess(len(response.read()), 1000)

    def test_the_loader_makes_links_that_work(self):
        self.browser.driver.get(self.site.url)
        loader = self.example("js").replace("export default", "")
        link = self.browser.run(loader + "return blenddLoader({src: '/particles/fire.png', width: 48})")
        self.assertEqual(self.size_of(link)[0], 48)

    def test_every_query_in_the_table_gives_a_picture(self):
        cells = [row.split("|")[2] for row in PAGE.partition("## From imgproxy")[2].splitlines() if row.startswith("|")]
        queries = re.findall(r"`([^`]+=[^`]+)`", " ".join(cells))
        self.assertGreater(len(queries), 10)
        for query in queries:
            with self.subTest(query), opener.open(f"{self.daemon.url}v1/assets/landscape.jpg?{query}") as response:
                self.assertEqual(response.headers.get_content_maintype(), "image")


if __name__ == "__main__":
    unittest.main()
