#!/usr/bin/python3
"""Watermarks a photograph, and prints a signed link to a card. Needs only the standard library.

    API_KEY=... SIGNING_KEY=... client.py http://127.0.0.1:8080 photo.jpg marked.png
"""
import base64
import hmac
import json
import os
import sys
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen


def composite(server: str, api_key: str, scene: dict[str, object]) -> bytes:
    headers = {"Authorization": f"Bearer {api_key}", "Content-Type": "application/json"}
    try:
        with urlopen(Request(f"{server}/v1/composite", json.dumps(scene).encode(), headers)) as response:
            image: bytes = response.read()
            return image
    except HTTPError as error:
        problem = json.load(error)
        raise RuntimeError(f"{problem['detail']} {problem.get('pointer', '')}") from None


def signed_link(server: str, signing_key: str, path: str, values: dict[str, str], seconds: int = 0) -> str:
    """Always the same link, so that caches keep its picture and an og:image lasts.

    With `seconds` it lasts from that long to twice that, and changes only once in each such period.
    """
    expiry = {"expires": (int(time.time()) // seconds + 2) * seconds} if seconds else {}
    query = urlencode({**values, **expiry}, quote_via=quote)
    target = f"{quote(path)}?{query}" if query else quote(path)
    signature = hmac.new(signing_key.encode(), target.encode(), "sha256").hexdigest()
    return f"{server}{target}{'&' if query else '?'}sig={signature}"


def main(server: str, photo: str, output: str) -> None:
    Path(output).write_bytes(composite(server, os.environ.get("API_KEY", ""), {"layers": [
        {"image": base64.b64encode(Path(photo).read_bytes()).decode()},
        {"image": {"asset": "logo.png"}, "width": "25%", "anchor": "bottom-right", "opacity": 0.7}]}))
    print(signed_link(server, os.environ["SIGNING_KEY"], "/v1/templates/card", {"title": "It's signed"}))


if __name__ == "__main__":
    main(*sys.argv[1:])
