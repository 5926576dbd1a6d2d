"""S3 on loopback: a mock that checks signatures and has a token service, or the MinIO that $MINIO names."""

import hashlib
import hmac
import http.server
import os
import re
import socket
import subprocess
import tempfile
import threading
import time
import urllib.error
import urllib.request
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

KEY_ID, SECRET, REGION, BUCKET = "blendd-test-id", "blendd/test+secret", "eu-north-1", "pictures"
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def signature(secret, method, target, headers):
    """SigV4 as S3 computes it: over the decoded path and query, encoded anew. `headers` are the signed ones."""
    url, names = urlsplit(target), sorted(headers)
    query = sorted((quote(name, safe=""), quote(value, safe="")) for name, value in parse_qsl(url.query, True))
    request = [method, quote(unquote(url.path)), "&".join(map("=".join, query)),
               *(f"{name}:{headers[name]}" for name in names), "", ";".join(names), headers["x-amz-content-sha256"]]
    scope = [headers["x-amz-date"][:8], REGION, "s3", "aws4_request"]
    text = ["AWS4-HMAC-SHA256", headers["x-amz-date"], "/".join(scope),
            hashlib.sha256("\n".join(request).encode()).hexdigest()]
    key = f"AWS4{secret}".encode()
    for part in [*scope, "\n".join(text)]:
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex()


class Origin:
    """A web server whose `answer(request)` gives a status, headers and a body."""

    def __init__(self, answer, tls=None):
        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

            def do_GET(self):
                status, headers, body = answer(self)
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *_: None  # The daemon hangs up on the body of a refusal.
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


class MockStore(Origin):
    PAGE = 3  # So that listings need their continuation tokens.

    def __init__(self):
        super().__init__(self.answer)
        self.objects, self.statuses, self.tokens_seen = {}, [], []
        self.secrets = {(KEY_ID, None): SECRET}
        self.grant_seconds, self.override = 3600, None

    def put(self, key, body):
        self.objects[key] = body

    def delete(self, key):
        del self.objects[key]

    def answer(self, request):
        reply = self.override or (self.grant if request.command == "POST" else self.serve)(request)
        self.statuses.append(reply[0])
        return reply

    def is_signed(self, request):
        found = re.fullmatch(r"AWS4-HMAC-SHA256 Credential=([^/]+)/\S+ SignedHeaders=(\S+), Signature=(\w+)",
                             request.headers.get("Authorization", ""))
        secret = found and self.secrets.get((found[1], request.headers["x-amz-security-token"]))
        if not secret:
            return False
        signed = {name: request.headers[name] for name in found[2].split(";")}
        must_be_signed = {name.lower() for name in request.headers if name.lower().startswith("x-amz-")}
        return must_be_signed <= set(signed) and found[3] == signature(secret, "GET", request.path, signed)

    def serve(self, request):
        url = urlsplit(request.path)
        if not self.is_signed(request):
            return 403, {}, b"<Error/>"
        key = unquote(url.path).removeprefix(f"/{BUCKET}/")
        if not key:
            return 200, {}, self.listing(dict(parse_qsl(url.query))).encode()
        if key not in self.objects:
            return 404, {}, b"<Error/>"
        unchanged = request.headers["If-None-Match"] == self.tag(key)
        return (304, {}, b"") if unchanged else (200, {"ETag": self.tag(key)}, self.objects[key])

    def tag(self, key):
        return f'"{hashlib.sha256(self.objects[key]).hexdigest()}"'

    def listing(self, query):
        prefix, token = query.get("prefix", ""), query.get("continuation-token", "")
        keys = [key for key in self.objects if key.startswith(prefix) and key > query.get("start-after", "")]
        if "delimiter" in query:
            keys = {prefix + "".join(key[len(prefix):].partition("/")[:2]) for key in keys}
        keys = sorted(key for key in keys if key > token)
        page = keys[:min(self.PAGE, int(query["max-keys"]))]
        items = [f"<Contents><Key>{quote_plus(key)}</Key><Size>{len(self.objects[key])}</Size>"
                 f"<ETag>{self.tag(key)}</ETag></Contents>" for key in page if key in self.objects]
        items += [f"<CommonPrefixes><Prefix>{quote_plus(key)}</Prefix></CommonPrefixes>"
                  for key in page if key not in self.objects]
        items += [f"<NextContinuationToken>{page[-1]}</NextContinuationToken>"] if page != keys else []
        return f'<?xml version="1.0"?><ListBucketResult>{"".join(items)}<EncodingType>url</EncodingType></ListBucketResult>'

    def grant(self, request):
        form = dict(parse_qsl(request.rfile.read(int(request.headers["Content-Length"])).decode()))
        self.tokens_seen.append(token := form["WebIdentityToken"])
        if form["Action"] != "AssumeRoleWithWebIdentity" or "wrong" in token:
            return 403, {}, b"<Error/>"
        self.secrets = {(f"id-{token}", f"session-{token}"): f"secret-{token}", **self.secrets}
        end = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + self.grant_seconds))
        return 200, {}, (f"<Response><Credentials><AccessKeyId>id-{token}</AccessKeyId><SecretAccessKey>secret-{token}"
                         f"</SecretAccessKey><SessionToken>\n session-{token}\n</SessionToken>"
                         f"<Expiration>{end}</Expiration></Credentials></Response>").encode()


class Minio:
    def __init__(self):
        # A socket that never listens keeps the port from others, yet lets the server bind it.
        self.holder = socket.socket()
        self.holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.holder.bind(("127.0.0.1", 0))
        self.host = f"127.0.0.1:{self.holder.getsockname()[1]}"
        self.url, self.folder = f"http://{self.host}", tempfile.TemporaryDirectory()
        environment = {"HOME": self.folder.name, "MINIO_ROOT_USER": KEY_ID, "MINIO_ROOT_PASSWORD": SECRET,
                       "MINIO_SITE_REGION": REGION, "MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CI_CD": "on"}
        self.process = subprocess.Popen(
            [os.environ["MINIO"], "server", "--quiet", "--address", self.host, f"{self.folder.name}/data"], env=environment)
        for attempts_left in reversed(range(600)):
            try:
                self.put("", b"")
                return
            except urllib.error.URLError:
                if not attempts_left or self.process.poll() is not None:
                    self.stop()
                    raise
                time.sleep(0.1)

    def send(self, method, key, body):
        target = quote(f"/{BUCKET}/{key}")
        headers = {"host": self.host, "x-amz-content-sha256": hashlib.sha256(body).hexdigest(),
                   "x-amz-date": time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())}
        headers["Authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={KEY_ID}/{headers['x-amz-date'][:8]}/{REGION}/s3/aws4_request, "
            f"SignedHeaders={';'.join(headers)}, Signature={signature(SECRET, method, target, headers)}")
        opener.open(urllib.request.Request(self.url + target, body, headers, method=method)).close()

    def put(self, key, body):
        self.send("PUT", key, body)

    def delete(self, key):
        self.send("DELETE", key, b"")

    def stop(self):
        self.process.kill()
        self.process.wait()
        self.holder.close()
        self.folder.cleanup()
