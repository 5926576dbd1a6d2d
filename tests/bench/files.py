"""Files of the kinds that Pillow does not write."""
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]


def converted(picture: Image.Image, suffix: str, command: str) -> bytes:
    """The file that a command makes of {png} as {out}."""
    with tempfile.TemporaryDirectory() as folder:
        png, out = Path(folder, "in.png"), Path(folder, "out." + suffix)
        picture.save(png, compress_level=1)
        subprocess.run([word.format(png=png, out=out) for word in command.split()], check=True, capture_output=True)
        return out.read_bytes()


def rgb_png(samples: np.ndarray, interlaced: bool) -> bytes:
    """Pillow writes neither 16-bit colour nor Adam7. Every row has the Sub filter."""
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b""
    for x, y, across, down in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        part = np.ascontiguousarray(samples[y::down, x::across]).view(np.uint8)
        differences = np.diff(part, axis=1, prepend=np.uint8(0)).reshape(len(part), -1)
        rows += np.insert(differences, 0, 1, axis=1).tobytes()
    header = struct.pack(">IIBBBBB", samples.shape[1], samples.shape[0], 8 * samples.itemsize, 2, 0, 0, interlaced)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 3)) + chunk(b"IEND", b"")


def photoshop(picture: Image.Image) -> bytes:
    """Only the merged picture, not compressed."""
    planes = np.asarray(picture).transpose(2, 0, 1)
    return b"8BPS" + struct.pack(">H6xHIIHH14x", 1, 3, picture.height, picture.width, 8, 3) + planes.tobytes()


def light_of(picture: Image.Image) -> np.ndarray:
    return (np.asarray(picture, np.float32) / 255) ** 2.2


def openexr(picture: Image.Image) -> bytes:
    """Half floats, not compressed."""
    window = struct.pack("<8x2i", picture.width - 1, picture.height - 1)
    channels = b"".join(name + struct.pack("<xi4xii", 1, 1, 1) for name in (b"B", b"G", b"R")) + b"\0"
    attributes = {"channels\0chlist": channels, "compression\0compression": b"\0", "dataWindow\0box2i": window,
                  "displayWindow\0box2i": window, "lineOrder\0lineOrder": b"\0"}
    head = b"v/1\1\2\0\0\0" + b"".join(name.encode() + struct.pack("<xi", len(value)) + value for name, value in attributes.items()) + b"\0"
    rows = [struct.pack("<2i", y, 6 * picture.width) + row.T[::-1].astype("<f2").tobytes() for y, row in enumerate(light_of(picture))]
    offsets = len(head) + 8 * len(rows) + len(rows[0]) * np.arange(len(rows))
    return b"".join([head, offsets.astype("<u8").tobytes(), *rows])


def radiance(picture: Image.Image) -> bytes:
    """One exponent serves every pixel, and there are no runs."""
    pixels = np.insert((light_of(picture) * 255).astype(np.uint8), 3, 128, axis=2)
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % (picture.height, picture.width) + pixels.tobytes()
