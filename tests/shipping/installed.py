"""What the tests of `make install` and of the package share."""
import base64
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = os.environ["BUILD"]


class InstalledCase(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="blendd ")))

    def output_of(self, *words, **options):
        environment = {**os.environ, "MAKEFLAGS": "", "LC_ALL": "C"}
        done = subprocess.run(words, capture_output=True, env=environment, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return (done.stdout + done.stderr).decode(errors="replace")

    def expect_to_render(self, prefix, config):
        heic = base64.b64encode(Path("tests/helper/files/quarters/phone.heic").read_bytes()).decode()
        scene = json.dumps({"layers": [{"image": {"asset": "logo.png"}}, {"text": "Hello"}, {"image": heic},
                                       {"image": {"svg": "<svg><text y='20'>Hello</text></svg>"}}]}).encode()
        self.output_of(prefix / "bin/blendd", "--config", config, "--assets", prefix / "share/blendd/examples/assets",
                       "render", "-", "-o", "hello.png", input=scene, cwd=self.root)
        self.assertEqual((self.root / "hello.png").read_bytes()[:4], b"\x89PNG")
