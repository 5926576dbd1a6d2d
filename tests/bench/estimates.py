"""Prints the planner's estimate of each kind of work beside the time that it takes on one thread.

The estimates follow from core/runtime/costs.h. Each scene is mostly one kind of work.
"""
import argparse
import base64
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from files import converted
from pictures import Pictures, save

WIDTH, HEIGHT = SIZE = (1200, 800)
FAR_OFF = 3
CMYK_PROFILE = Path("/usr/share/color/icc/ghostscript/default_cmyk.icc")
WORDS = "Sphinx of black quartz, judge my vow. "


@dataclass
class Row:
    name: str
    scene: Callable[[int], dict]  # Of the turn, so that no glyph need be drawn twice.
    in_helper: bool = False
    turns: int = 3


def inline(file: bytes) -> str:
    return base64.b64encode(file).decode()


def scene(layers: list[dict], **output: object) -> dict:
    return {"canvas": {"width": WIDTH, "height": HEIGHT}, "layers": layers, "output": {"format": "jpeg", **output}}


def drawing(count: int, radius: int, effect: str = "") -> bytes:
    circles = "".join(f'<circle cx="{i * 397 % WIDTH}" cy="{i * 211 % HEIGHT}" r="{radius}" fill="#{i * 77 % 4096:03x}" '
                      'fill-opacity=".5"/>' for i in range(count))
    body = f'<filter id="f">{effect}</filter><g filter="url(#f)">{circles}</g>' if effect else circles
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}">{body}</svg>'.encode()


def reading_rows(photo: Image.Image) -> Iterator[Row]:
    def row(name: str, make: Callable[[], bytes], in_helper: bool = False) -> Row:
        return Row("read " + name, lambda _: scene([{"image": inline(cached(name, make))}]), in_helper)

    files: dict[str, bytes] = {}

    def cached(name: str, make: Callable[[], bytes]) -> bytes:
        return files.get(name) or files.setdefault(name, make())

    yield row("PNG", lambda: save(photo, compress_level=3))
    yield row("JPEG", lambda: save(photo, "JPEG", quality=90))
    yield row("progressive JPEG", lambda: save(photo, "JPEG", quality=90, progressive=True))
    # Once, since the colour transform is then kept.
    yield replace(row("CMYK JPEG", lambda: save(photo.convert("CMYK"), "JPEG", icc_profile=CMYK_PROFILE.read_bytes())), turns=1)
    yield row("GIF", lambda: save(photo.quantize(method=Image.FASTOCTREE), "GIF"))
    yield row("WebP", lambda: save(photo, "WEBP", method=1))
    yield row("lossless WebP", lambda: save(photo, "WEBP", lossless=True, method=1, quality=20))
    yield row("TIFF", lambda: save(photo, "TIFF", compression="tiff_lzw"), True)
    yield row("BMP", lambda: save(photo, "BMP"), True)
    yield row("DDS", lambda: save(photo.convert("RGBA"), "DDS"), True)
    yield row("AVIF", lambda: converted(photo, "avif", "avifenc -s 10 {png} {out}"), True)
    yield row("HEIC", lambda: converted(photo, "heic", "heif-enc -p preset=ultrafast -o {out} {png}"), True)
    yield row("JPEG XL", lambda: converted(photo, "jxl", "cjxl -e 3 {png} {out}"), True)
    yield row("lossless JPEG XL", lambda: converted(photo, "jxl", "cjxl -e 4 -d 0 {png} {out}"), True)
    yield row("SVG of 20 shapes", lambda: drawing(20, 150), True)
    yield row("SVG of 5,000 shapes", lambda: drawing(5000, 20), True)
    yield row("SVG with a blur", lambda: drawing(20, 150, '<feGaussianBlur stdDeviation="9"/>'), True)


def writing_rows(image: str) -> Iterator[Row]:
    outputs = {"PNG": {"format": "png"}, "palette PNG": {"format": "png", "colors": 256}, "JPEG": {}, "GIF": {"format": "gif"},
               "WebP": {"format": "webp"}, "lossless WebP": {"format": "webp", "lossless": True}, "AVIF": {"format": "avif"}}
    for name, output in outputs.items():
        for effort in ("fast",) if name == "GIF" else ("fast", "small"):
            made = scene([{"image": image}], effort=effort, **output)
            yield Row(f"write {name}, {effort}", lambda _, made=made: made, name == "AVIF")
    moving = {"fill": "red", "width": 300, "height": 300, "keyframes": [{"at": 0, "x": 0}, {"at": 0.5, "x": 800}]}
    for name in ("gif", "apng", "webp"):
        made = scene([{"image": image}, moving], format=name)
        yield Row(f"write moving {name}", lambda _, made=made: made)


def drawing_rows(image: str) -> Iterator[Row]:
    def stops(count: int) -> list[str]:
        return [f"#{i * 77 % 4096:03x}8" for i in range(count)]

    picture = {"image": {"ref": "photo"}, "opacity": 0.5}
    layers = {
        "colour": {"fill": "#f008"},
        "picture": picture,
        "soft light": {**picture, "blend": "soft-light"},
        "gradient": {"fill": {"linear": 80, "stops": stops(2)}},
        "gradient of 256 stops": {"fill": {"linear": 80, "stops": stops(256)}},
        "narrow gradient of 256 stops": {"fill": {"radial": True, "stops": stops(256)}, "width": 32},
        "upright gradient of 256 stops": {"fill": {"linear": 0, "stops": stops(256)}},
        "turned picture": {**picture, "rotate": 20},
        "perspective": {**picture, "corners": [[90, 0], [1100, 90], [1200, 800], [0, 700]]},
        "rounded group": {"layers": [picture, picture], "radius": 90, "opacity": 0.5},
    }
    for name, layer in layers.items():
        made = {**scene([layer] * 30), "images": {"photo": image}}
        yield Row(name, lambda _, made=made: made)
    for name, keys in {"shrinking": {"width": 400}, "enlarging": {"width": 3000}, "blur of 2": {"blur": 2}, "blur of 30": {"blur": 30}}.items():
        varied = [{**picture, **{key: value * (1 + i / 100) for key, value in keys.items()}} for i in range(16)]
        made = {**scene(varied), "images": {"photo": image}}
        yield Row(name, lambda _, made=made: made)


def text_rows() -> Iterator[Row]:
    def row(name: str, text: str, size: int, layers: int, stroke: int = 0) -> Row:
        keys = {"stroke": {"width": stroke}} if stroke else {}
        return Row(name, lambda turn: scene([{"text": text, "size": size + turn / 8 + i / 512, "width": WIDTH, "height": HEIGHT, **keys}
                                             for i in range(layers)]))

    yield row("small text", WORDS * 40, 16, 8)
    yield row("large text", WORDS, 200, 8)
    yield row("Chinese", "".join(chr(0x4e00 + 17 * i) for i in range(500)), 32, 2)
    yield row("emoji", "".join(chr(0x1f600 + i) for i in range(64)), 64, 2)
    yield row("stroke of 2", WORDS * 2, 48, 8, 2)
    yield row("stroke of 20", WORDS, 100, 4, 20)
    yield row("stroke of 200", WORDS, 48, 1, 200)
    yield row("stroke of 380", "Wg@", 24, 4, 380)
    yield row("Chinese with a stroke of 60", "".join(chr(0x9a00 + 17 * i) for i in range(40)), 100, 1, 60)


def measure(program: subprocess.Popen, row: Row, path: Path) -> tuple[float, float]:
    """The estimate and the time of the quickest turn."""
    turns = []
    for turn in range(row.turns):
        path.write_text(json.dumps(row.scene(turn)))
        print(path, file=program.stdin, flush=True)
        answer = program.stdout.readline()
        if not answer or answer.startswith("refused"):
            raise SystemExit(f"{row.name}: {answer}")
        estimate, cpu, clock = map(float, answer.split())
        turns.append((clock if row.in_helper else cpu, estimate))
    return min(turns)[::-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="tests/bench/estimates, as built")
    parser.add_argument("words", nargs="*", help="only the rows whose names have one of these")
    parser.add_argument("--pictures", type=Path, help="a folder of photographs to use")
    arguments = parser.parse_args()
    photo = Pictures(arguments.pictures).photo(SIZE)
    image = inline(save(photo, "JPEG", quality=90))
    rows = [*reading_rows(photo), *writing_rows(image), *drawing_rows(image), *text_rows()]
    print("| Work | Estimate | Measured | Estimate / measured |\n|---|---|---|---|")
    with (tempfile.TemporaryDirectory() as folder,
          subprocess.Popen([arguments.program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as program):
        for row in rows:
            if not arguments.words or any(word in row.name for word in arguments.words):
                estimate, seconds = measure(program, row, Path(folder, "scene.json"))
                ratio = estimate / seconds
                remark = "" if 1 / FAR_OFF < ratio < FAR_OFF else ", far off"
                print(f"| {row.name} | {estimate * 1e3:.1f} ms | {seconds * 1e3:.1f} ms | {ratio:.2f}{remark} |", flush=True)


if __name__ == "__main__":
    main()
