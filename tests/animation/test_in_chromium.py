"""Chromium plays the cookbook's animations, and files of every disposal, as the daemon says they look."""

import base64
import json
import sys
import unittest
import urllib.request
from pathlib import Path

sys.path += ["tests/playground", "tests/source"]
from browser import Browser, Daemon
from stores import opener

# Gives each frame's start and length in milliseconds, and for every so many how far it is from the daemon's still.
PLAY = """const [file, type, scene, step, done] = arguments;
(async () => {
  const data = Uint8Array.from(atob(file), letter => letter.charCodeAt(0));
  const decoder = new ImageDecoder({data, type});
  await decoder.tracks.ready;
  await decoder.completed;
  const pixelsOf = (image, width, height) => {
    const context = new OffscreenCanvas(width, height).getContext('2d');
    context.fillStyle = 'gray';
    context.fillRect(0, 0, width, height);
    context.drawImage(image, 0, 0);
    return context.getImageData(0, 0, width, height).data;
  };
  const frames = [];
  for (let frameIndex = 0, start = 0; frameIndex < decoder.tracks.selectedTrack.frameCount; frameIndex++) {
    const {image} = await decoder.decode({frameIndex});
    // The decoder gives the delay as it is written; an <img> holds a short one for 100 ms.
    const frame = {start, length: image.duration > 10000 ? image.duration / 1000 : 100};
    if (frameIndex % step == 0) {
      const body = JSON.stringify({...scene, output: {time: (start + 0.5) / 1000}});
      const still = await createImageBitmap(await (await fetch('/v1/composite', {method: 'POST', body})).blob());
      const [got, want] = [image, still].map(each => pixelsOf(each, still.width, still.height));
      frame.error = Math.sqrt(got.reduce((sum, value, i) => sum + (value - want[i]) ** 2, 0) / got.length);
    }
    frames.push(frame);
    start += frame.length;
    image.close();
  }
  return {frames, endless: decoder.tracks.selectedTrack.repetitionCount == Infinity};
})().then(done, error => done(String(error)));"""


class Animations(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.daemon = Daemon("--assets", ".")
        cls.addClassCleanup(cls.daemon.stop)
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.stop)
        cls.browser.driver.set_script_timeout(120)
        cls.browser.driver.get(cls.daemon.url + "healthz")

    def fetch(self, path, scene=None, **headers):
        request = urllib.request.Request(self.daemon.url + path, scene and json.dumps(scene).encode(), headers)
        with opener.open(request) as response:
            return response.read(), response.headers["Content-Type"]

    def play(self, file, kind, scene, step=1):
        played = self.browser.driver.execute_async_script(PLAY, base64.b64encode(file).decode(), kind, scene, step)
        self.assertIsInstance(played, dict)
        frames = played["frames"]
        return frames, max(frame.get("error", 0) for frame in frames), played["endless"]

    def test_the_recipes_play_as_their_stills(self):
        for name, milliseconds, tolerance in ("watermarked", 1000, 1.5), ("fire", 667, 5), ("walker", 4000, 1), ("banner", 3000, 0.5):
            with self.subTest(name):
                scene = json.loads(Path(f"docs/scenes/animations/{name}.json").read_text())
                frames, error, endless = self.play(*self.fetch("v1/composite", scene), scene, step=5)
                self.assertGreaterEqual(len(frames), 8)
                self.assertEqual(sum(frame["length"] for frame in frames), milliseconds)
                self.assertLess(error, tolerance)
                self.assertTrue(endless)

    def test_files_are_disposed_of_and_timed_as_in_the_browser_and_links_keep_them_moving(self):
        for extension, kind in ("gif", "image/gif"), ("png", "image/apng"), ("webp", "image/webp"):
            path = f"tests/fuzz/seeds/frames/moving.{extension}"
            scene = {"layers": [{"image": {"asset": path}}]}
            link = self.fetch(f"v1/assets/{path}" + "?lossless=true" * (extension == "webp"))
            self.assertEqual(link[1], kind)
            for file in Path(path).read_bytes(), link[0]:
                with self.subTest(extension):
                    frames, error, endless = self.play(file, kind, scene)
                    self.assertEqual([frame["start"] for frame in frames], [0, 40, 140, 260, 330])
                    self.assertLess(error, 0.6)
                    self.assertFalse(endless)

    def test_auto_inspect_and_layout_know_that_something_moves(self):
        path = "tests/fuzz/seeds/frames/moving.png"
        for accept, kind in ("image/avif,image/webp", "image/webp"), ("image/png,image/*;q=0.8", "image/gif"):
            self.assertEqual(self.fetch(f"v1/assets/{path}?format=auto", Accept=accept)[1], kind)
        self.assertEqual(self.fetch(f"v1/assets/{path}?animate=false")[1], "image/png")
        report = json.loads(self.fetch(f"v1/inspect/{path}")[0])
        self.assertEqual([report[key] for key in ("frames", "duration", "loop")], [5, 0.36, 2])
        walker = json.loads(Path("docs/scenes/animations/walker.json").read_text())
        layout = json.loads(self.fetch("v1/layout", {**walker, "output": {"time": 2}})[0])
        self.assertEqual([layout["duration"], layout["layers"][1]["x"], layout["layers"][2]["x"]], [4, 186, 186])


if __name__ == "__main__":
    unittest.main()
