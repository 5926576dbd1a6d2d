"""docker/haproxy.cfg, unchanged, before two daemons on loopback. A small name server stands in for Docker's."""
import base64
import http.client
import itertools
import json
import os
import re
import socket
import struct
import subprocess
import threading
import time
import unittest
from pathlib import Path

BLENDD = os.environ["BUILD"] + "/blendd"
ADDRESSES = ["127.0.0.2", "127.0.0.3"]
HEADERS = {"Authorization": "Bearer a-key-for-this-test"}
SHUTDOWN_DELAY = re.search(r"BLENDD_SHUTDOWN_DELAY: (\S+)", Path("docker/compose.yaml").read_text())[1]
HANG_SECONDS = 90
CLIENTS = 4

# HAProxy can send the first again, but not the second, which is larger than its buffer.
PHOTO = base64.b64encode(Path("config/assets/landscape.jpg").read_bytes()).decode()
SCENES = [json.dumps({"canvas": {"width": 64, "height": 64}, "layers": [{"fill": "teal"}]}),
          json.dumps({"layers": [{"image": PHOTO, "width": 64}]})]


def ask(address, port, method, target, body=None):
    connection = http.client.HTTPConnection(address, port, timeout=HANG_SECONDS)
    try:
        connection.request(method, target, body, HEADERS)
        response = connection.getresponse()
        return response.status, response.read()
    except (OSError, http.client.HTTPException) as error:
        return 0, repr(error).encode()
    finally:
        connection.close()


def answer_lookups(server):
    while True:
        query, client = server.recvfrom(512)
        question = query[12:query.index(0, 12) + 5]
        addresses = ADDRESSES if question.endswith(b"\0\1\0\1") else []
        records = [struct.pack("!HHHIH", 0xC00C, 1, 1, 600, 4) + socket.inet_aton(each) for each in addresses]
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(records), 0, 0)
        server.sendto(header + question + b"".join(records), client)


class ScaleOut(unittest.TestCase):
    def start(self, words, **options):
        process = subprocess.Popen(words, **options)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def wait_until(self, condition, seconds=HANG_SECONDS):
        end = time.monotonic() + seconds
        while not condition():
            self.assertLess(time.monotonic(), end)
            time.sleep(0.05)

    def hold_port(self):
        """A socket that never listens keeps the port from others, yet lets the daemons bind it."""
        holder = self.enterContext(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("", 0))
        return holder.getsockname()[1]

    def start_daemon(self, address, *flags):
        daemon = self.start([BLENDD, "--listen", f"{address}:{self.port}", "--threads", "1", "--log-level", "error",
                             "--api-key", HEADERS["Authorization"].split()[1], "--shutdown-delay", SHUTDOWN_DELAY, *flags])
        self.wait_until(lambda: ask(address, self.port, "GET", "/readyz")[0] == 200)
        return daemon

    def start_proxy(self):
        names = socket.socket(type=socket.SOCK_DGRAM)
        names.bind(("127.0.0.1", 0))
        threading.Thread(target=answer_lookups, args=[names], daemon=True).start()
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.front = listener.getsockname()
        self.start(["/usr/sbin/haproxy", "-q", "-db", "-f", "docker/haproxy.cfg"], pass_fds=[listener.fileno()],
                   env={"LISTEN": f"fd@{listener.fileno()}", "REPLICAS": f"blendd:{self.port}",
                        "NAMESERVER": "%s:%d" % names.getsockname()})
        self.wait_until(lambda: ask(*self.front, "GET", "/readyz")[0] == 200)

    def rendered_by(self, address):
        metrics = ask(address, self.port, "GET", "/metrics")[1].decode()
        return sum(map(int, re.findall(r'blendd_requests_total\{route="/v1/composite".* (\d+)', metrics)))

    def keep_asking(self, pictures):
        for scene, picture in itertools.cycle(zip(SCENES, pictures)):
            if self.finished.is_set():
                return
            status, body = ask(*self.front, "POST", "/v1/composite", scene)
            if (status, body) != (200, picture):
                self.lost.append((len(scene), status, body[:200]))

    def test_a_client_that_leaves_stops_its_work(self):
        self.port = self.hold_port()
        for address in ADDRESSES:
            self.start_daemon(address, "--max-work", "24h", "--timeout", "1h")
        self.start_proxy()

        def metrics():
            return b"".join(ask(address, self.port, "GET", "/metrics")[1] for address in ADDRESSES)
        layers = [{"fill": {"linear": 1 + i % 80, "stops": ["#f008", "#00f8"]}, "blend": "hue"} for i in range(2000)]
        client = http.client.HTTPConnection(*self.front)
        client.request("POST", "/v1/composite", json.dumps({"canvas": {"width": 1500, "height": 16000}, "layers": layers}), HEADERS)
        self.wait_until(lambda: b"\nblendd_requests_running 1" in metrics())
        client.close()
        # HAProxy's own timeout would end the request too, after a minute.
        self.wait_until(lambda: b'status="499"' in metrics(), seconds=30)

    def test_restarting_each_replica_under_load_loses_no_request(self):
        self.port, self.lost, self.finished = self.hold_port(), [], threading.Event()
        daemons = [self.start_daemon(address) for address in ADDRESSES]
        self.start_proxy()
        statuses, pictures = zip(*(ask(*self.front, "POST", "/v1/composite", scene) for scene in SCENES))
        self.assertEqual(statuses, (200, 200), pictures)

        clients = [threading.Thread(target=self.keep_asking, args=[pictures]) for _ in range(CLIENTS)]
        self.addCleanup(self.finished.set)
        for client in clients:
            client.start()
        self.wait_until(lambda: min(map(self.rendered_by, ADDRESSES)) >= 20)
        for address, daemon in zip(ADDRESSES, daemons):
            daemon.terminate()
            self.assertEqual(daemon.wait(HANG_SECONDS), 0)
            self.start_daemon(address)
            self.wait_until(lambda: self.rendered_by(address) >= 20)
        self.finished.set()
        for client in clients:
            client.join()
        self.assertEqual(self.lost[:5], [])


unittest.main()
