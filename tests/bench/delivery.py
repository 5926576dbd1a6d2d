"""Times a repeated GET of one thumbnail beside nginx serving the same bytes as a file, and prints Markdown.

Both servers log every request to a file, and share their cores with wrk.
"""
import os
import re
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

BLENDD = os.environ.get("BLENDD", "build/blendd")
TARGET = "/v1/assets/landscape.jpg?w=480"
CONNECTIONS, SECONDS, ROUNDS = 16, 2, 3
# Debian's own settings, but for keepalive_requests, by which nginx would close connections and blendd does not.
NGINX = """daemon off; worker_processes auto; pid nginx.pid; events {{}}
http {{
    sendfile on; tcp_nopush on; keepalive_requests 1000000000; access_log access.log; default_type image/jpeg;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; root .; }}
}}"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return int(spare.getsockname()[1])


@contextmanager
def serving(command: list[str], url: str, log: Path) -> Iterator[bytes]:
    """Runs a server, and gives what it answers at `url`."""
    with log.open("wb") as errors, subprocess.Popen(command, stderr=errors) as server:
        try:
            time.sleep(0.5)
            yield urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).read()
        finally:
            server.terminate()


def rate(url: str) -> float:
    report = subprocess.check_output(["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}", url], text=True)
    found = re.search(r"Requests/sec:\s+(\S+)", report)
    if not found or "Non-2xx" in report or "Socket errors" in report:
        raise SystemExit(report)
    return float(found[1])


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, our_port, their_port = Path(name), free_port(), free_port()
        folder.chmod(0o755)  # Started by root, nginx reads as another user.
        ours, theirs = f"http://127.0.0.1:{our_port}{TARGET}", f"http://127.0.0.1:{their_port}/thumbnail.jpg"
        blendd = [BLENDD, "--listen", f"127.0.0.1:{our_port}", "--assets", "config/assets"]
        nginx = [shutil.which("nginx") or "/usr/sbin/nginx", "-p", name, "-c", "nginx.conf", "-e", "stderr"]
        (folder / "nginx.conf").write_text(NGINX.format(port=their_port))
        with serving(blendd, ours, folder / "blendd.log") as thumbnail:
            (folder / "thumbnail.jpg").write_bytes(thumbnail)
            with serving(nginx, theirs, folder / "nginx.log"):
                rounds = [(rate(ours), rate(theirs)) for _ in range(ROUNDS)]
    our_rate, their_rate = map(statistics.median, zip(*rounds))
    print("| Repeated GET | blendd | nginx, from a file | Ratio |\n|---|---|---|---|")
    print(f"| A 480 px JPEG thumbnail of {len(thumbnail) / 1000:.0f} kB | {our_rate:,.0f}/s | {their_rate:,.0f}/s "
          f"| {our_rate / their_rate:.2f} |")


if __name__ == "__main__":
    main()
