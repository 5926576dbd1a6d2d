"""What is timed: the everyday workloads, and one row for each feature.

A feature's row is JPEG in and out unless it is about a format, so that the PNG encoder's lead does not hide it.
"""
import gzip
import random
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Callable

import numpy as np
from PIL import Image, ImageCms, ImageOps

from files import converted, openexr, photoshop, radiance, rgb_png
from pictures import Pictures, Size, save

Json = dict[str, Any]
PEERS = ("sharp", "skia", "takumi")
BOTH, SHARP, SKIA, TAKUMI, NONE = ("sharp", "skia"), ("sharp",), ("skia",), ("takumi",), ()
JPEG = {"format": "jpeg"}
SIZES = {"small": (64, 64), "usual": (1003, 668), "large": (3172, 2112)}
PROFILES = Path("/usr/share/color/icc")


@dataclass
class Job:
    """A scene whose `ref`s name `images`. Those in `stored` are assets even when the rest are uploaded."""
    images: dict[str, bytes]
    scene: Json
    stored: tuple[str, ...] = ()


@dataclass
class Row:
    build: Callable[[Pictures, Size], Job]
    peers: tuple[str, ...] = BOTH
    stand_in: str = ""  # What the peers do instead, if neither has the feature.


def image(name: str, **keys: object) -> Json:
    return {"image": {"ref": name}, **keys}


def box(size: Size, scale: float = 1) -> Json:
    return {"width": round(size[0] * scale), "height": round(size[1] * scale)}


def inset(size: Size) -> Json:
    """Where a layer of half the size is centred."""
    return {"x": size[0] // 4, "y": size[1] // 4}


def half(size: Size) -> Size:
    return size[0] // 2, size[1] // 2


def badge(pictures: Pictures) -> Job:
    return Job({"face": pictures.sprite_png((128, 128), 1), "mark": pictures.sprite_png((48, 48), 2)},
               {"layers": [image("face"), image("mark", x=80, y=80)]})


def watermarked_gif(pictures: Pictures, size: Size) -> Job:
    """Twelve frames that pan over a photograph, at a quarter of the size."""
    width, height = size[0] // 4, size[1] // 4
    photo = pictures.photo((width + 12, height))
    first, *rest = (photo.crop((left, 0, left + width, height)) for left in range(12))
    return Job({"film": save(first, "GIF", save_all=True, append_images=rest, duration=80, loop=0),
                "mark": pictures.sprite_png((width // 4, height // 4), 1)},
               {"layers": [image("film"), image("mark", x=4, y=4)], "output": {"format": "gif", "animate": True}})


def flipbook(pictures: Pictures, size: Size) -> Job:
    side = size[1] // 4
    sheet = Image.new("RGBA", (12 * side, side))
    for index in range(12):
        sheet.paste(pictures.sprite((side, side), 1).rotate(30 * index), (index * side, 0))
    return Job({"level": pictures.photo_jpeg(size), "sheet": save(sheet)},
               {"layers": [image("level"), image("sheet", frames={"columns": 12, "fps": 25}, blend="additive", **inset(size))],
                "output": {"format": "webp", "animate": True}})


def keyframes(pictures: Pictures, size: Size) -> Job:
    path = [{"at": 0, "x": 0, "rotate": 0, "easing": "ease"}, {"at": 1, "x": "75%", "rotate": 180}]
    return Job({"photo": pictures.photo_jpeg(size), "mark": pictures.sprite_png((size[1] // 6,) * 2, 1)},
               {"layers": [image("photo"), image("mark", anchor="left", keyframes=path)], "output": {"format": "webp"}})


def traits(pictures: Pictures) -> Job:
    images = {f"trait{index}": pictures.sprite_png((512, 512), index) for index in range(7)}
    return Job(images, {"layers": [image(name) for name in images]})


def overlay(pictures: Pictures) -> Job:
    return Job({"photo": pictures.photo_png((1920, 1080)), "logo": pictures.sprite_png((1000, 250), 1),
                "left": pictures.sprite_png((512, 512), 2), "right": pictures.sprite_png((400, 400), 3)},
               {"layers": [image("photo"), image("logo", x=880, y=800, opacity=0.6), image("left", x=60, y=60),
                           image("right", x=1500, y=40)]})


def scatter(pictures: Pictures, size: Size, count: int, side: int, looks: list[Json]) -> Job:
    choose = random.Random(1)
    images = {f"sprite{index}": pictures.sprite_png((side, side), index) for index in range(6)}
    layers = [image(choose.choice(list(images)), x=choose.randrange(size[0] - side), y=choose.randrange(size[1] - side),
                    **choose.choice(looks)) for _ in range(count)]
    return Job(images, {"canvas": {**box(size), "background": "#182038"}, "layers": layers})


def particles(pictures: Pictures) -> Job:
    return scatter(pictures, (1280, 720), 300, 256, [{"opacity": 0.25, "blend": name} for name in ("normal", "additive", "screen")])


def mockup(pictures: Pictures) -> Job:
    images = {f"part{index}": pictures.sprite_png((1690, 2890), index) for index in range(3)}
    screen = save(pictures.sprite((1080, 1920), 3).convert("RGB"))
    return Job({**images, "screen": screen},
               {"layers": [image("part0"), image("part1"), image("screen", x=305, y=485), image("part2")]})


def png_thumbnail(pictures: Pictures) -> Job:
    return Job({"photo": pictures.photo_png((1507, 2048))}, {"layers": [image("photo", width=360, height=480)]})


def jpeg_thumbnail(pictures: Pictures) -> Job:
    return Job({"photo": pictures.photo_jpeg((2268, 1512)), "logo": pictures.sprite_png((240, 60), 1)},
               {"layers": [image("photo", width=720, height=480), image("logo", x=460, y=400, opacity=0.6)], "output": JPEG})


def card(pictures: Pictures) -> Job:
    return Job({"photo": pictures.photo_png((1200, 630)), "logo": pictures.sprite_png((1000, 250), 1),
                "avatar": pictures.sprite_png((512, 512), 2)},
               {"layers": [image("photo"), image("logo", x=560, y=450, width=600, height=150),
                           image("avatar", x=60, y=60, width=240, height=240)], "output": JPEG}, ("photo", "logo"))


def on_photo(pictures: Pictures, size: Size, images: dict[str, bytes], *layers: Json) -> Job:
    return Job({"photo": pictures.photo_jpeg(size), **images}, {"layers": [image("photo"), *layers], "output": JPEG})


def blended(pictures: Pictures, size: Size, **keys: object) -> Job:
    return on_photo(pictures, size, {"sprite": pictures.sprite_png(size, 1)}, image("sprite", **keys))


def centred(pictures: Pictures, size: Size, **keys: object) -> Job:
    return on_photo(pictures, size, {"sprite": pictures.sprite_png(half(size), 1)}, image("sprite", **inset(size), **keys))


def alone(file: bytes, output: Json = JPEG, **keys: object) -> Job:
    return Job({"photo": file}, {"layers": [image("photo", **keys)], "output": output})


def shrunk(pictures: Pictures, size: Size, **keys: object) -> Job:
    return alone(pictures.photo_jpeg(size), **box(size, 0.61), **keys)


def enlarged(pictures: Pictures, size: Size, **keys: object) -> Job:
    return alone(pictures.photo_jpeg(half(size)), **box(half(size), 2.3), **keys)


def linear_light(pictures: Pictures, size: Size) -> Job:
    job = shrunk(pictures, size)
    job.scene["canvas"] = {"blending": "linear"}
    return job


def hdr(pictures: Pictures, size: Size) -> Job:
    job = blended(pictures, size, blend="additive", intensity=4)
    job.scene |= {"canvas": {"blending": "linear", "range": "hdr"}, "output": {**JPEG, "tonemap": "aces"}}
    return job


def png_16_bit(pictures: Pictures, size: Size) -> Job:
    coarse = np.asarray(pictures.photo(size)).astype(np.uint16) << 8
    return alone(rgb_png((coarse | np.random.default_rng(1).integers(96, 160, coarse.shape, np.uint16)).astype(">u2"), False))


def profiled(pictures: Pictures, size: Size, profile: str, mode: str) -> Job:
    mapped = ImageCms.profileToProfile(pictures.photo(size), ImageCms.createProfile("sRGB"), str(PROFILES / profile), outputMode=mode)
    return alone(save(mapped, "JPEG", quality=85, icc_profile=(PROFILES / profile).read_bytes()))


def perspective(pictures: Pictures, size: Size) -> Job:
    corners = [[round(x * size[0]), round(y * size[1])] for x, y in [(0.15, 0.1), (0.9, 0.2), (0.85, 0.8), (0.1, 0.95)]]
    return blended(pictures, size, corners=corners)


def masked(pictures: Pictures, size: Size) -> Job:
    images = {"inner": pictures.photo_jpeg(half(size)), "mask": pictures.sprite_png(half(size), 1)}
    return on_photo(pictures, size, images, image("inner", **inset(size), mask=image("mask")))


def tiled(pictures: Pictures, size: Size) -> Job:
    return on_photo(pictures, size, {"sprite": pictures.sprite_png((48, 48), 1)}, image("sprite", tile=True, opacity=0.5))


def gradient(pictures: Pictures, size: Size, **shape: object) -> Job:
    return on_photo(pictures, size, {}, {"fill": {**shape, "stops": ["#ff004080", "#ffc00080", "#0040ff80"]}})


def text(pictures: Pictures, size: Size) -> Job:
    words = "Pack my box with five dozen liquor jugs, then judge my vow, sphinx of black quartz."
    return on_photo(pictures, size, {}, {"text": words, "font": "Noto Sans", "size": size[0] // 16, "color": "white",
                                         "x": size[0] // 16, "y": size[1] // 8, "width": size[0] * 7 // 8})


def groups(pictures: Pictures, size: Size) -> Job:
    nest: list[Json] = []
    for depth in range(4):
        nest = [{"opacity": 0.85, "layers": [image("sprite", x=depth * size[0] // 7, y=depth * size[1] // 7), *nest]}]
    return on_photo(pictures, size, {"sprite": pictures.sprite_png(half(size), 1)}, *nest)


def many_layers(pictures: Pictures, size: Size) -> Job:
    job = scatter(pictures, size, 2000, max(8, size[0] // 32), [{}])
    job.scene["output"] = JPEG
    return job


def laid_out(pictures: Pictures, size: Size) -> Job:
    unit = size[0] / 64
    words = {"color": "white", "line_height": 1.25}
    pills = [{"text": tag, "size": 1.5 * unit, "padding": [unit / 2, unit], "radius": unit, "background": "#ffffff40", **words}
             for tag in ("lakes", "forests", "evenings")]
    byline = [image("face", width=round(6 * unit), height=round(6 * unit), radius=3 * unit), {"text": "From the field", "size": 2 * unit, **words}]
    layers = [{"text": "Pack my box with five dozen liquor jugs", "size": 4 * unit, "weight": 700, **words},
              {"layout": "row", "gap": unit, "layers": pills}, {"layout": "row", "gap": unit, "align": "center", "layers": byline}]
    root = {"layout": "column", **box(size), "padding": [4 * unit], "justify": "space-between", "background": "#203050", "layers": layers}
    return Job({"face": pictures.sprite_png((256, 256), 1)}, {"layers": [root], "output": JPEG})


def table(_: Pictures, size: Size) -> Job:
    cells = [{"text": f"{index * 7919 % 10000}", "size": max(size[0] // 64, 2), "line_height": 1.25, "background": "#eef", "color": "black"}
             for index in range(400)]
    return Job({}, {"layers": [{"layout": "grid", "columns": 20, "gap": 1, **box(size), "background": "white", "layers": cells}], "output": JPEG})


def qr_code(pictures: Pictures, size: Size) -> Job:
    return on_photo(pictures, size, {}, {"qr": "https://example.com/tickets/42", "width": size[1] * 3 // 4, "background": "white"})


def saved_as(pictures: Pictures, size: Size, kind: str) -> Job:
    return alone(save(pictures.photo(size), kind))


def icon(pictures: Pictures, size: Size) -> Job:
    shape = (min(size[0], 256),) * 2
    return alone(save(pictures.sprite(shape, 1), "ICO", sizes=[shape]), {"format": "png"})


def drawing(size: Size) -> bytes:
    """The mark that makes each upload new must not follow the root, so the file is gzipped."""
    choose = random.Random(1)
    paths = "".join(f'<path fill="#{choose.randrange(4096):03x}" d="M{choose.randrange(300)} {choose.randrange(200)}'
                    f'q{" ".join(str(choose.randrange(-60, 60)) for _ in range(12))}z"/>' for _ in range(60))
    return gzip.compress(f'<svg xmlns="http://www.w3.org/2000/svg" width="{size[0]}" height="{size[1]}" '
                         f'viewBox="0 0 300 200">{paths}</svg>'.encode())


def attention(pictures: Pictures, size: Size) -> Job:
    return alone(pictures.photo_jpeg(size), width=round(size[1] * 0.45), height=round(size[1] * 0.45), position="attention")


def trimmed(pictures: Pictures, size: Size) -> Job:
    """The border ends on JPEG's blocks, so that both find the same edge."""
    border = size[1] // 128 * 16
    inner = pictures.photo(((size[0] - 2 * border) // 16 * 16, (size[1] - 2 * border) // 16 * 16))
    return alone(save(ImageOps.expand(inner, border, "white"), "JPEG", quality=85), trim=20)


def sliced(pictures: Pictures, size: Size) -> Job:
    return on_photo(pictures, size, {"panel": pictures.sprite_png((96, 96), 1)}, image("panel", slice=24, **box(size, 0.9)))


def swapped(pictures: Pictures, size: Size) -> Job:
    flat = pictures.photo(size).quantize(16, Image.FASTOCTREE)
    colours = ["#%02x%02x%02x" % tuple(flat.getpalette()[3 * index:3 * index + 3]) for index in range(8)]
    return alone(save(flat), {"format": "png"}, palette=dict(zip(colours, reversed(colours))))


EVERYDAY = {build.__name__.replace("_", "-"): build
            for build in (badge, traits, overlay, particles, mockup, png_thumbnail, jpeg_thumbnail, card)}

# Each peer resizes with the nearest filter it has: neither has box, and only sharp has Lanczos, for shrinking.
FEATURES = {
    "blend-normal": Row(blended),
    "blend-porter-duff": Row(partial(blended, blend="source-atop")),
    "blend-multiply": Row(partial(blended, blend="multiply")),
    "blend-soft-light": Row(partial(blended, blend="soft-light")),
    "blend-hue": Row(partial(blended, blend="hue"), SKIA),
    "blend-additive": Row(partial(blended, blend="additive")),
    "blend-equation": Row(partial(blended, blend="Blend SrcAlpha One")),
    "linear-light": Row(linear_light, SHARP),
    "hdr": Row(hdr, stand_in="adds in 8 bits, with no tone map"),
    "png": Row(lambda pictures, size: alone(pictures.sprite_png(size, 1), {"format": "png"})),
    "png-16-bit": Row(png_16_bit),
    "png-palette": Row(lambda pictures, size: alone(save(pictures.photo(size).quantize(method=Image.FASTOCTREE)))),
    "png-interlaced": Row(lambda pictures, size: alone(rgb_png(np.asarray(pictures.photo(size)), True))),
    **{f"{direction}-{name}": Row(partial(build, filter=name))
       for direction, build in (("down", shrunk), ("up", enlarged)) for name in ("lanczos", "cubic", "linear", "box", "nearest")},
    "attention": Row(attention, SHARP, stand_in="picks its own crop"),
    "trim": Row(trimmed, SHARP),
    "sharpen": Row(partial(shrunk, sharpen=1), SHARP),
    "adjust": Row(partial(shrunk, adjust={"brightness": 0.9, "saturate": 1.3}), SHARP),
    "channel": Row(lambda pictures, size: alone(pictures.photo_jpeg(size), channel="g"), SHARP),
    "palette-swap": Row(swapped, NONE),
    "nine-slice": Row(sliced, NONE),
    "urp-aces": Row(lambda pictures, size: alone(pictures.photo_jpeg(size), {**JPEG, "tonemap": "urp-aces"}), NONE),
    "rotate": Row(partial(centred, rotate=17)),
    "perspective": Row(perspective, SKIA),
    "blur": Row(lambda pictures, size: centred(pictures, size, blur=max(2, size[0] // 125))),
    "shadow": Row(lambda pictures, size: centred(pictures, size, shadow={"x": 3, "y": 6, "blur": max(2, size[0] // 125)}), SKIA),
    "mask": Row(masked),
    "tile": Row(tiled),
    "gradient-linear": Row(partial(gradient, linear=90), SKIA),
    "gradient-radial": Row(partial(gradient, radial=True), SKIA),
    "text": Row(text),
    "icc": Row(partial(profiled, profile="colord/AdobeRGB1998.icc", mode="RGB")),
    "cmyk": Row(partial(profiled, profile="ghostscript/default_cmyk.icc", mode="CMYK")),
    "jpeg-progressive": Row(lambda pictures, size: alone(save(pictures.photo(size), "JPEG", quality=85, progressive=True))),
    "webp-in": Row(lambda pictures, size: alone(save(pictures.photo(size), "WEBP", method=1))),
    "webp-out": Row(lambda pictures, size: alone(pictures.photo_jpeg(size), {"format": "webp"})),
    "avif-in": Row(lambda pictures, size: alone(converted(pictures.photo(size), "avif", "avifenc -s 9 -y 420 --min 20 --max 30 {png} {out}")), SHARP),
    "avif-out": Row(lambda pictures, size: alone(pictures.photo_jpeg(size), {"format": "avif"}), SHARP),
    "svg": Row(lambda _, size: alone(drawing(size), {"format": "png"}), SHARP),
    "tiff": Row(lambda pictures, size: alone(save(pictures.photo(size), "TIFF", compression="tiff_adobe_deflate")), SHARP),
    "bmp": Row(partial(saved_as, kind="BMP"), SKIA),
    "tga": Row(partial(saved_as, kind="TGA"), NONE),
    "dds": Row(partial(saved_as, kind="DDS"), NONE),
    "heic": Row(lambda pictures, size: alone(converted(pictures.photo(size), "heic", "heif-enc -p preset=ultrafast -o {out} {png}")), NONE),
    "jxl": Row(lambda pictures, size: alone(converted(pictures.photo(size), "jxl", "cjxl -e 3 {png} {out}")), NONE),
    "ico": Row(icon, SKIA),
    "psd": Row(lambda pictures, size: alone(photoshop(pictures.photo(size))), NONE),
    "exr": Row(lambda pictures, size: alone(openexr(pictures.photo(size))), NONE),
    "radiance": Row(lambda pictures, size: alone(radiance(pictures.photo(size))), NONE),
    "palette-out": Row(lambda pictures, size: alone(pictures.photo_jpeg(size), {"colors": 256}), SHARP),
    "gif-out": Row(lambda pictures, size: alone(pictures.photo_jpeg(size), {"format": "gif"}), SHARP),
    "animated-gif": Row(watermarked_gif, SHARP),
    "flipbook": Row(flipbook, SHARP),
    "keyframes": Row(keyframes, NONE),
    "layout": Row(laid_out, TAKUMI),
    "layout-400-cells": Row(table, TAKUMI),
    "qr": Row(qr_code, NONE),
    "groups": Row(groups, SKIA),
    "2000-layers": Row(many_layers, SKIA),
}
