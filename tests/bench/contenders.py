"""Starts blendd and its peers, and times a job through each interface."""
import base64
import itertools
import json
import os
import re
import socket
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator

from rows import PEERS, Job

INTERFACES = ("json", "multipart", "get", "render")
BLENDD = os.environ.get("BLENDD", "build/blendd")
PEER = str(Path(__file__).with_name("peer.js"))
CLIENTS = 2 * len(os.sched_getaffinity(0))
BOUNDARY = b"----bench7MA4YWxkTrZu0gW"
MARK_BYTES = 12

Request = Callable[[], list[bytes]]
serial = itertools.count()


@dataclass
class Timing:
    milliseconds: float
    file: bytes


def mark() -> bytes:
    """Follows the end of each uploaded image, so that no cache has seen it."""
    return b"%0*d" % (MARK_BYTES, next(serial))


def post(kind: bytes, pieces: list[bytes], ending: Callable[[], bytes]) -> Request:
    """A request whose body is `pieces`, with a new `ending` between each two."""
    def make() -> list[bytes]:
        body = [part for piece in pieces for part in (piece, ending())][:-1]
        head = b"POST /v1/composite HTTP/1.1\r\nHost: localhost\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n"
        return [head % (kind, sum(map(len, body))), *body]
    return make


class Staged:
    """A job with its images and template written to the folder that every contender reads."""

    def __init__(self, job: Job, folder: Path) -> None:
        self.job, self.name = job, f"job{next(serial)}"
        self.assets = {name: {"asset": f"{self.name}-{name}"} for name in job.images}
        self.uploads = {name: file for name, file in job.images.items() if name not in job.stored}
        self.stored = {name: self.assets[name] for name in job.stored}
        for name, file in job.images.items():
            (folder / self.assets[name]["asset"]).write_bytes(file)
        self.template = folder / f"{self.name}.json"
        self.template.write_text(json.dumps({**job.scene, "images": self.assets}))

    def json(self) -> Request:
        texts = json.dumps({**self.job.scene, "images": self.stored | dict.fromkeys(self.uploads, "@")}).encode().split(b"@")
        payloads = [base64.b64encode(file + bytes(-len(file) % 3)) for file in self.uploads.values()]
        pieces = [text + payload for text, payload in zip(texts, [*payloads, b""])]
        return post(b"application/json", pieces, lambda: base64.b64encode(mark()))

    def multipart(self) -> Request:
        head = b'\r\n--' + BOUNDARY + b'\r\nContent-Disposition: form-data; name="%s"; filename="file"\r\n\r\n'
        pieces = [head % name.encode() + file for name, file in self.uploads.items()]
        scene = json.dumps({**self.job.scene, "images": self.stored}).encode()
        pieces.append(head % b"scene" + scene + b"\r\n--" + BOUNDARY + b"--\r\n")
        pieces[0] = pieces[0].removeprefix(b"\r\n")
        return post(b"multipart/form-data; boundary=" + BOUNDARY, pieces, mark)

    def get(self) -> Request:
        """A template's `v` is part of its result key, so each of these is rendered anew."""
        return lambda: [b"GET /v1/templates/%s?v=%s HTTP/1.1\r\nHost: localhost\r\n\r\n" % (self.name.encode(), mark())]


@contextmanager
def connect(port: int, request: Request) -> Iterator[Callable[[], Timing]]:
    with socket.create_connection(("127.0.0.1", port)) as connection, connection.makefile("rb") as stream:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def exchange() -> Timing:
            pieces, start = request(), time.perf_counter()
            connection.sendmsg(pieces)
            head = b"".join(itertools.takewhile(bytes.strip, stream)).lower()
            if not head:
                raise RuntimeError("the connection was closed")
            file = stream.read(int(head.split(b"content-length:")[1].split()[0]))
            if not head.startswith(b"http/1.1 200"):
                raise RuntimeError(file.decode(errors="replace")[:200])
            return Timing(1000 * (time.perf_counter() - start), file)
        yield exchange


def median(run: Callable[[], Timing], seconds: float) -> Timing:
    """The first run only warms up. At least two follow, unless they are slow."""
    run()
    start, runs = time.perf_counter(), [run()]
    while time.perf_counter() - start < (seconds if len(runs) > 1 else 3 * seconds):
        runs.append(run())
    return Timing(statistics.median_low(timing.milliseconds for timing in runs), runs[-1].file)


class Contender:
    """`name` is a peer, an instruction set of blendd's, or best. Its server starts on first use."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, str(folder)
        self.server: subprocess.Popen[bytes] | None = None
        self.port = 0
        if name in PEERS:
            self.command, self.flags = ["node", PEER, name], []
            self.environment = {**os.environ, "LD_PRELOAD": "libjemalloc.so.2"}  # As sharp's manual advises.
        else:
            self.command, self.flags = [BLENDD], ["--log-level", "error", *([] if name == "best" else ["--isa", name])]
            self.environment = dict(os.environ)

    def listening_port(self) -> int:
        if self.server:
            return self.port
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        flags = ["--listen", f"127.0.0.1:{self.port}", "--assets", self.folder, "--templates", self.folder]
        self.server = subprocess.Popen(self.command + flags + self.flags, env=self.environment)
        while self.server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self.port
            time.sleep(0.02)
        raise RuntimeError(f"{self.name} did not start")

    def close(self) -> None:
        if self.server:
            self.server.kill()
            self.server.wait()

    def render(self, staged: Staged) -> Timing:
        start = time.perf_counter()
        done = subprocess.run([*self.command, "render", str(staged.template), "--assets", self.folder, *self.flags],
                              env=self.environment, capture_output=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr.decode(errors="replace")[:200])
        return Timing(1000 * (time.perf_counter() - start), done.stdout)

    def latency(self, staged: Staged, interface: str, seconds: float) -> Timing:
        if interface == "render":
            return median(lambda: self.render(staged), seconds)
        with connect(self.listening_port(), getattr(staged, interface)()) as exchange:
            return median(exchange, seconds)

    def throughput(self, staged: Staged, seconds: float) -> float:
        """Requests a second, from two clients for each CPU."""
        port, request, start = self.listening_port(), staged.json(), time.perf_counter()

        def client(_: int) -> int:
            with connect(port, request) as exchange:
                count = 0
                while not count or time.perf_counter() - start < seconds:
                    exchange()
                    count += 1
                return count
        with ThreadPoolExecutor(CLIENTS) as pool:
            return sum(pool.map(client, range(CLIENTS))) / (time.perf_counter() - start)

    def stage_milliseconds(self, staged: Staged, seconds: float) -> dict[str, float]:
        """A lone request's mean time in each stage, by blendd's own metrics."""
        def totals() -> dict[str, float]:
            with connect(self.listening_port(), lambda: [b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n"]) as exchange:
                found = re.findall(r'stage_duration_seconds_sum{stage="(\w+)"} (\S+)', exchange().file.decode())
            return {stage: 1000 * float(total) for stage, total in found}

        before, count, start = totals(), 0, time.perf_counter()
        with connect(self.port, staged.json()) as exchange:
            while not count or time.perf_counter() - start < seconds:
                exchange()
                count += 1
        return {stage: (total - before.get(stage, 0)) / count for stage, total in totals().items()}

    def peak_mebibytes(self) -> float:
        assert self.server
        return int(Path(f"/proc/{self.server.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
