"""Buckets and https origins, against the real daemon. Every server is started here, on loopback."""

import json
import os
import ssl
import struct
import subprocess
import tempfile
import time
import unittest
import urllib.error
import zlib
from pathlib import Path
from urllib.parse import quote, urlencode

from stores import BUCKET, KEY_ID, REGION, SECRET, Minio, MockStore, Origin, opener

BLENDD = os.environ.get("BLENDD", "build/blendd")
MOUNT = ["--mounts", f"photos=s3://{BUCKET}/site one"]
NAMES = ["2024.png", "2024/a b+c.png", "2024/deep/Rød=ø(1)~%20.png", "2024/notes.txt", "2025/b.png", "top.png"]


def png(width):
    """Pictures are told apart by their widths."""
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, 1, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(bytes(1 + width))) + chunk(b"IEND")


def width_of(file):
    return struct.unpack(">I", file[16:20])[0]


class DaemonTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def serve(self, *flags, **environment):
        """The daemon sees no AWS or certificate variables but those given here."""
        environment |= {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "SSL_"))}
        self.daemon = subprocess.Popen([BLENDD, "--listen", "127.0.0.1:0", "--log-format", "json", *flags],
                                       stderr=subprocess.PIPE, text=True, env=environment)
        self.addCleanup(self.stop, self.daemon)
        records = map(json.loads, self.daemon.stderr)
        self.url = "http://" + next(record["address"] for record in records if record["message"] == "listening")

    def stop(self, daemon):
        daemon.terminate()
        with daemon.stderr:
            self.assertNotIn("secret", daemon.stderr.read())
        self.assertEqual(daemon.wait(), 0)

    def ask(self, target, status=200, scene=None):
        try:
            response = opener.open(self.url + target, scene and json.dumps(scene).encode())
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            body = response.read()
        self.assertEqual(response.status, status, body)
        self.assertNotIn(b"secret", body)
        return json.loads(body) if "json" in response.headers["Content-Type"] else body

    def width(self, path):
        return width_of(self.ask(f"/v1/assets/{quote(path)}"))


def variables(store, **changes):
    return {"AWS_ENDPOINT_URL": store.url, "AWS_REGION": REGION, "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET, **changes}


class Bucket(DaemonTest):
    """What holds for the mock and for a real server alike."""

    @classmethod
    def setUpClass(cls):
        cls.store = Minio() if "MINIO" in os.environ else MockStore()
        cls.addClassCleanup(cls.store.stop)
        for width, name in enumerate([*NAMES, ".hidden.png", ".git/a.png"], 1):
            cls.store.put(f"site one/{name}", png(width))
        cls.store.put("site one-private/a.png", png(99))

    def entries(self, **query):
        """The same, whatever the size of the pages."""
        listings = []
        for limit in 1, 2, 200:
            listings.append([])
            page = {"next": ""}
            while page["next"] is not None:
                page = self.ask("/v1/assets?" + urlencode({**query, "limit": limit, "after": page["next"]}))
                listings[-1] += page["entries"]
            self.assertEqual(listings[-1], listings[0])
        return listings[0]

    def paths(self, **query):
        return [entry["path"] + "/" * (entry["type"] == "folder") for entry in self.entries(**query)]

    def test_any_key_is_an_asset_of_every_route(self):
        self.serve(*MOUNT, **variables(self.store))
        self.assertEqual([self.width(f"photos/{name}") for name in NAMES], [1, 2, 3, 4, 5, 6])
        self.assertEqual(self.ask("/v1/inspect/photos/top.png")["width"], 6)
        self.ask("/v1/preview/photos/top.png?blends=alpha")
        scene = {"layers": [{"image": {"asset": "photos/absent.png", "fallback": {"asset": "photos/2025/b.png"}}}]}
        self.assertEqual(width_of(self.ask("/v1/composite", scene=scene)), 5)
        drawn = subprocess.run([BLENDD, "render", "-", *MOUNT], input=json.dumps(scene).encode(),
                               env=variables(self.store), stdout=subprocess.PIPE, check=True)
        self.assertEqual(width_of(drawn.stdout), 5)
        self.ask("/v1/assets/photos/absent.png", 404)
        self.ask("/v1/assets/photos/.hidden.png", 404)
        self.ask("/v1/assets/photos/%2e%2e/site%20one-private/a.png", 403)

    def test_a_changed_object_shows_at_once(self):
        self.serve(*MOUNT, **variables(self.store))
        versions = set()
        for width in 10, 10, 11:
            self.store.put("site one/changing.png", png(width))
            self.assertEqual([self.width("photos/changing.png") for _ in range(2)], [width] * 2)
            versions.add(self.entries(search="changing")[0]["version"])
        self.assertGreater(len(versions), 1)
        self.store.delete("site one/changing.png")
        self.ask("/v1/assets/photos/changing.png", 404)

    def test_it_is_listed_and_searched_beside_the_folder(self):
        for name in "a.png", "photos/shadowed.png", "z/2024.png":
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_bytes(png(1))
        self.serve(*MOUNT, "--assets", self.folder, **variables(self.store))
        self.assertEqual(self.paths(), ["a.png", "photos/", "z/"])
        self.assertEqual(self.paths(folder="photos"), ["photos/2024.png", "photos/2024/", "photos/2025/", "photos/top.png"])
        self.assertEqual(self.paths(folder="photos/2024", only="images"), ["photos/2024/a b+c.png", "photos/2024/deep/"])
        self.assertEqual(self.paths(search="2024"), [*(f"photos/{name}" for name in NAMES[:3]), "z/2024.png"])
        self.assertEqual(self.paths(folder="photos/2024", search="RØD"), [f"photos/{NAMES[2]}"])
        self.assertEqual(self.entries(search="top")[0]["bytes"], len(png(6)))

    def test_wrong_credentials_are_a_502_that_shows_none(self):
        environment = variables(self.store, AWS_SECRET_ACCESS_KEY="another-secret")
        self.serve(*MOUNT, **environment)
        self.assertEqual(self.ask("/v1/assets/photos/top.png", 502)["upstream_status"], 403)
        self.assertEqual(self.paths(), ["photos/"])
        self.assertNotIn(b"secret", subprocess.check_output([BLENDD, "--print-config", *MOUNT], env=environment))


class Credentials(DaemonTest):
    def setUp(self):
        super().setUp()
        self.store = MockStore()
        self.addCleanup(self.store.stop)
        self.store.put("site one/a.png", png(7))

    def serve_with_identity(self, token):
        (self.folder / "token").write_text(token + "\n")
        self.serve(*MOUNT, AWS_ENDPOINT_URL=self.store.url, AWS_DEFAULT_REGION=REGION, AWS_ROLE_ARN="arn:aws:iam::1:role/a",
                   AWS_WEB_IDENTITY_TOKEN_FILE=str(self.folder / "token"))

    def test_credentials_in_a_setting_are_refused_and_never_shown(self):
        for flags in (["--mounts", "a=https://user:secret@127.0.0.1/a"], ["--mounts", "a=s3://id:secret@bucket"],
                      ["--mounts", "a=https://127.0.0.1/?token=secret"], ["--allow-origins", "https://a:secret@127.0.0.1"]):
            run = subprocess.run([BLENDD, "--print-config", *flags], capture_output=True)
            self.assertEqual(run.returncode, 1)
            self.assertNotIn(b"secret", run.stdout + run.stderr)

    def test_a_session_token_is_signed_and_an_unchanged_object_is_not_sent_again(self):
        self.store.secrets = {(KEY_ID, "a-session"): SECRET}
        self.serve(*MOUNT, **variables(self.store, AWS_SESSION_TOKEN="a-session"))
        self.assertEqual([self.width("photos/a.png") for _ in range(2)], [7, 7])
        self.assertEqual(self.store.statuses, [200, 304])

    def test_a_redirect_is_not_followed_and_a_wrong_region_is_named(self):
        self.store.override = 307, {"Location": f"{self.store.url}/elsewhere", "x-amz-bucket-region": "us-west-2"}, b""
        self.serve(*MOUNT, "--allow-origins", self.store.url, **variables(self.store))
        self.assertIn("us-west-2", self.ask("/v1/assets/photos/a.png", 502)["detail"])
        self.assertEqual(self.store.statuses, [307])

    def test_a_web_identity_is_exchanged_once_and_a_refused_one_is_read_again(self):
        self.serve_with_identity("wrong-secret")
        self.assertIn("web identity", self.ask("/v1/assets/photos/a.png", 502)["detail"])
        (self.folder / "token").write_text("right")
        self.assertEqual([self.width("photos/a.png") for _ in range(3)], [7] * 3)
        self.assertEqual(self.store.tokens_seen, ["wrong-secret", "right"])

    def test_keys_are_renewed_with_the_token_as_it_is_by_then(self):
        self.store.grant_seconds = 3
        self.serve_with_identity("first")
        self.assertEqual(self.width("photos/a.png"), 7)
        self.store.grant_seconds = 3600
        (self.folder / "token").write_text("second")
        time.sleep(3)  # The first keys have now expired, however the clocks were rounded.
        self.store.secrets = {}
        self.assertEqual(self.width("photos/a.png"), 7)
        self.assertEqual(self.store.tokens_seen, ["first", "second"])


class Https(DaemonTest):
    def origin(self, name):
        """Its certificate is for `name`, and is its own issuer."""
        self.certificate, key = str(self.folder / "certificate.pem"), self.folder / "key.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes",
                        "-subj", "/CN=blendd test", "-addext", f"subjectAltName={name}", "-days", "1",
                        "-keyout", key, "-out", self.certificate], check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.certificate, key)
        origin = Origin(lambda request: (200, {}, png(len(request.path))), tls)
        self.addCleanup(origin.stop)
        return origin.url

    def test_a_trusted_origin_serves_urls_and_mounts(self):
        url = self.origin("IP:127.0.0.1")
        self.serve("--allow-origins", url, "--mounts", f"cms={url}/media", SSL_CERT_FILE=self.certificate)
        self.assertEqual(width_of(self.ask("/v1/composite", scene={"layers": [{"image": {"url": f"{url}/a"}}]})), 2)
        self.assertEqual(self.width("cms/a"), len("/media/a"))
        self.assertIn("cannot be listed", self.ask("/v1/assets?folder=cms", 404)["detail"])

    def test_an_unknown_issuer_is_refused(self):
        self.serve("--mounts", f"cms={self.origin('IP:127.0.0.1')}")
        self.assertIn("certificate", self.ask("/v1/assets/cms/a", 502)["detail"])

    def test_a_certificate_for_another_host_is_refused(self):
        self.serve("--mounts", f"cms={self.origin('DNS:other.example')}", SSL_CERT_FILE=self.certificate)
        self.assertIn("certificate", self.ask("/v1/assets/cms/a", 502)["detail"])


if __name__ == "__main__":
    unittest.main()
