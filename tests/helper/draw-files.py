#!/usr/bin/python3
"""Draws tests/helper/files again, for `make helper-files`.

Every file in quarters/ shows the same four colours when it is upright; one whose name has "opaque" or "grey" has
lost alpha or colour. blocks/ has random compressed blocks, and Mesa's pictures of them.
"""
import ctypes
import gzip
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

FILES = Path("tests/helper/files").resolve()
SCRATCH = tempfile.TemporaryDirectory()
WORK = Path(SCRATCH.name)
COLOURS = np.array([[[200, 40, 40, 255], [40, 160, 60, 255]], [[40, 60, 200, 128], [240, 220, 60, 255]]], np.uint8)
SMALL, LARGE = (Image.fromarray(COLOURS.repeat(5 * n, 0).repeat(6 * n, 1)) for n in (1, 10))
PIXELS = np.asarray(SMALL)


def put(name: str, data: bytes) -> None:
    (FILES / "quarters" / name).write_bytes(data)


def run(command: str, source: Image.Image | bytes, extension: str, kind: str = "png") -> bytes:
    """The command reads IN and writes OUT."""
    given, made = WORK / f"in.{kind}", WORK / f"out.{extension}"
    given.write_bytes(source) if isinstance(source, bytes) else source.save(given)
    subprocess.run(command.replace("IN", str(given)).replace("OUT", str(made)).split(), check=True, capture_output=True)
    return made.read_bytes()


def saved(picture: Image.Image, extension: str, **options: object) -> bytes:
    picture.save(WORK / f"saved.{extension}", **options)
    return (WORK / f"saved.{extension}").read_bytes()


def paletted() -> Image.Image:
    return SMALL.convert("RGB").quantize(4)


def light() -> np.ndarray:
    values = PIXELS / 255
    values[..., :3] = ((values[..., :3] + 0.055) / 1.055) ** 2.4
    return values


def in_lab() -> np.ndarray:
    to_xyz = np.array([[0.4360747, 0.3850649, 0.1430804], [0.2225045, 0.7168786, 0.0606169], [0.0139322, 0.0971045, 0.7141733]])
    x, y, z = np.cbrt(light()[..., :3] @ to_xyz.T / to_xyz.sum(1)).transpose(2, 0, 1)
    return np.dstack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def in_p3(picture: Image.Image) -> tuple[Image.Image, bytes]:
    run("vips icc_transform IN OUT p3 --input-profile srgb", picture, "png")
    converted = Image.open(WORK / "out.png")
    return converted.copy(), converted.info["icc_profile"]


def plain_tiff(samples: np.ndarray, extra_kind: int, photometric: int = 2) -> bytes:
    height, width, count = samples.shape
    tags = {256: width, 257: height, 258: samples.itemsize * 8, 262: photometric, 273: 8, 277: count, 279: samples.nbytes,
            338: extra_kind, 339: 3 if samples.dtype.kind == "f" else 1}
    return (b"II*\0" + struct.pack("<I", 8 + samples.nbytes) + samples.tobytes() + struct.pack("<H", len(tags))
            + b"".join(struct.pack("<HHIH2x", tag, 3, 1, value) for tag, value in tags.items()) + bytes(4))


def draw_tiffs() -> None:
    wide = plain_tiff(PIXELS.astype("<u2") * 257, 2)
    put("big-endian-16.tif", run("tiffcp -B -c lzw:2 -r 3 IN OUT", wide, "tif", "tif"))
    put("bigtiff.tif", run("tiffcp -8 -c zstd IN OUT", wide, "tif", "tif"))
    put("tiled-planes.tif", run("tiffcp -t -w 32 -l 48 -p separate -c zip IN OUT", LARGE, "tif", "tif"))
    put("associated.tif", plain_tiff(np.asarray(SMALL.convert("RGBa")), 1))
    put("float.tif", plain_tiff(light().astype("<f4"), 2))
    put("half.tif", plain_tiff(light().astype("<f2"), 2))
    for name, scales, kind in (("lab.tif", [2.55, 1, 1, 1], "u1"), ("lab-16.tif", [655.35, 256, 256, 257], "<u2")):
        put(name, plain_tiff((np.dstack([in_lab(), PIXELS[..., 3]]) * scales).round().astype(int).astype(kind), 2, 8))
    put("turned.tif", saved(SMALL.transpose(Image.ROTATE_90), "tif", tiffinfo={274: 6}))
    put("opaque-palette-mirrored.tif", saved(paletted().transpose(Image.ROTATE_180), "tif", tiffinfo={274: 3}))
    put("opaque-cmyk.tif", saved(SMALL.convert("RGB").convert("CMYK"), "tif"))
    put("opaque-ycbcr.tif", run("tiffcp -c jpeg:95 -r 16 IN OUT", LARGE.convert("RGB"), "tif", "tif"))
    put("grey.tif", saved(SMALL.convert("LA"), "tif"))
    converted, profile = in_p3(SMALL)
    put("p3.tif", saved(converted, "tif", icc_profile=profile))


def box(kind: str, *parts: bytes) -> bytes:
    return struct.pack(">I", 8 + sum(map(len, parts))) + kind.encode() + b"".join(parts)


def body_of(file: bytes, kind: bytes) -> bytes:
    at = file.index(kind)
    return file[at + 4:at - 4 + int.from_bytes(file[at - 4:at], "big")]


def phone_heic() -> bytes:
    """As phones save them: turned grids of tiles, in Display P3, with a depth map. This one has alpha and a crop too."""
    converted, profile = in_p3(LARGE.transpose(Image.ROTATE_90))
    stored = Image.new("RGBA", (108, 124))
    stored.paste(converted, (8, 4))
    size = box("ispe", struct.pack(">4xII", *stored.size))
    kinds = [[box("colr", b"prof", profile), box("clap", struct.pack(">8i", 100, 1, 120, 1, 4, 1, 2, 1)), box("irot", b"\3")],
             [box("auxC", bytes(4), b"urn:mpeg:hevc:2015:auxid:2\0")], [box("auxC", bytes(4), b"urn:mpeg:hevc:2015:auxid:1\0")]]
    items, references = [], []
    for properties, picture in zip(kinds, [stored, stored.getchannel("R"), stored.getchannel("A")]):
        own = len(items) + 1
        items.append((b"grid", [size, *properties], struct.pack(">4B2H", 0, 0, 1, 1, *stored.size)))
        references.append(box("dimg", struct.pack(">6H", own, 4, *range(own + 1, own + 5))))
        references += [box("auxl", struct.pack(">3H", own, 1, 1))] * (own > 1)
        for x, y in [(0, 0), (64, 0), (0, 64), (64, 64)]:
            tile = run("heif-enc -q 80 -o OUT IN", picture.convert("RGB").crop((x, y, x + 64, y + 64)), "heic")
            items.append((b"hvc1", [box("hvcC", body_of(tile, b"hvcC")), box("ispe", struct.pack(">4xII", 64, 64))], body_of(tile, b"mdat")))
    listed = list(dict.fromkeys(each for _, properties, _ in items for each in properties))

    def head(start: int) -> bytes:
        names = links = places = b""
        for number, (kind, properties, data) in enumerate(items, 1):
            names += box("infe", struct.pack(">B3xH2x4sx", 2, number, kind))
            links += struct.pack(">HB", number, len(properties)) + bytes(listed.index(each) + 1 for each in properties)
            places += struct.pack(">3H2I", number, 0, 1, start, len(data))
            start += len(data)
        return box("ftyp", b"heic\0\0\0\0mif1heic") + box(
            "meta", bytes(4), box("hdlr", bytes(8), b"pict", bytes(13)), box("pitm", struct.pack(">4xH", 1)),
            box("iinf", struct.pack(">4xH", len(items)), names), box("iref", bytes(4), *references),
            box("iprp", box("ipco", *listed), box("ipma", struct.pack(">4xI", len(items)), links)),
            box("iloc", struct.pack(">4x2H", 0x4400, len(items)), places))
    return head(len(head(0)) + 8) + box("mdat", *(data for _, _, data in items))


def draw_video_stills() -> None:
    put("phone.heic", phone_heic())
    put("opaque.heic", run("heif-enc -q 80 -o OUT IN", LARGE.convert("RGB"), "heic"))
    wide = run("vips colourspace IN OUT rgb16", LARGE, "png")
    put("10-bit.heic", run("heif-enc -q 80 -b 10 -o OUT IN", wide, "heic"))
    put("12-bit.avif", run("avifenc -d 12 --min 0 --max 8 IN OUT", LARGE, "avif"))
    put("turned.avif", run("avifenc --min 0 --max 8 --irot 1 --imir 0 IN OUT", LARGE.transpose(Image.TRANSPOSE), "avif"))
    put("premultiplied.avif", run("avifenc --min 0 --max 8 -p IN OUT", LARGE, "avif"))
    put("opaque-grid.avif", run("avifenc --min 0 --max 8 -y 420 -r limited --grid 2x2 IN OUT", LARGE.convert("RGB").resize((168, 140), 0), "avif"))
    converted, profile = in_p3(LARGE)
    put("p3.avif", run("avifenc --min 0 --max 8 --ignore-icc --cicp 12/13/6 IN OUT", converted, "avif"))
    put("lossy.jxl", run("cjxl -d 0.5 IN OUT", LARGE, "jxl"))
    put("16-bit.jxl", run("cjxl -d 0 IN OUT", wide, "jxl"))
    put("p3.jxl", run("cjxl -d 0 IN OUT", saved(converted, "png", icc_profile=profile), "jxl"))
    exif = Image.Exif()
    exif[274] = 6
    put("opaque-turned.jxl", run("cjxl IN OUT", saved(LARGE.convert("RGB").transpose(Image.ROTATE_90), "jpg", quality=95, exif=exif), "jxl", "jpg"))


def bmp(bits: int, compression: int, table: bytes, data: bytes, height: int = 10) -> bytes:
    header = struct.pack("<IiiHHI12xI4x", 40, 12, height, 1, bits, compression, len(table) // 4 * (bits <= 8)) + table
    return b"BM" + struct.pack("<I4xI", 14 + len(header) + len(data), 14 + len(header)) + header + data


def dds(size: tuple[int, int], dxgi: int, data: bytes) -> bytes:
    return b"DDS " + struct.pack("<4I56x2I4s20xI16x5I", 124, 0x1007, size[1], size[0], 32, 4, b"DX10", 0x1000, dxgi, 3, 0, 1, 0) + data


def draw_bitmaps() -> None:
    palette = COLOURS[..., [2, 1, 0, 3]].tobytes()
    put("32-bit.bmp", saved(SMALL, "bmp"))
    put("opaque-24.bmp", saved(SMALL.convert("RGB"), "bmp"))
    put("opaque-palette.bmp", saved(paletted(), "bmp"))
    put("opaque-unused-alpha.bmp", bmp(32, 0, b"", (PIXELS[..., [2, 1, 0, 3]] * np.uint8([1, 1, 1, 0])).tobytes(), -10))
    put("opaque-rle8.bmp", bmp(8, 1, palette, b"\6\2\0\3\3\3\3\0\3\3\0\0" * 5 + b"\6\0\6\1\0\0" * 5 + b"\0\1"))
    put("opaque-rle4.bmp", bmp(4, 2, palette, b"\6\x22\0\6\x33\x33\x33\0\0\0" * 5 + b"\6\0\6\x11\0\0" * 5 + b"\0\1"))
    packed = (np.round(PIXELS[..., :3] / 255 * [31, 63, 31]) @ [2048, 32, 1]).astype("<u2")
    put("opaque-565.bmp", bmp(16, 3, struct.pack("<3I", 0xf800, 0x7e0, 0x1f), packed[::-1].tobytes()))
    put("png.ico", saved(LARGE, "ico", sizes=[(16, 16), (120, 100), (32, 32)]))
    put("bitmap.ico", saved(SMALL, "ico", sizes=[(6, 5), (12, 10)], bitmap_format="bmp"))
    put("runs.tga", saved(SMALL, "tga", rle=True))
    put("opaque-palette.tga", saved(paletted(), "tga", orientation=1)[:-26])
    put("grey.tga", saved(SMALL.convert("LA"), "tga"))
    put("masks.dds", saved(SMALL, "dds"))
    put("16-bit.dds", dds(SMALL.size, 11, (PIXELS.astype("<u2") * 257).tobytes()))
    put("half.dds", dds(SMALL.size, 10, light().astype("<f2").tobytes()))


def psd(mode: int, samples: np.ndarray, layers: bytes = b"", palette: bytes = b"", large: bool = False) -> bytes:
    """A large one is packed in runs."""
    height, width, count = samples.shape
    rows = [row.tobytes() for plane in samples.transpose(2, 0, 1) for row in plane]
    runs = [bytes([251, row[0], 5]) + row[6:] for row in rows]
    data = b"\0\1" + b"".join([struct.pack(">I", len(row)) for row in runs] + runs) if large else b"\0\0" + b"".join(rows)
    return (b"8BPS" + struct.pack(">H6xHIIHHI", 1 + large, count, height, width, samples.itemsize * 8, mode, len(palette))
            + palette + bytes(4) + len(layers).to_bytes(8 if large else 4, "big") + layers + data)


def draw_psds() -> None:
    alpha = PIXELS[..., 3:] / 255
    on_white = np.concatenate([PIXELS[..., :3] * alpha + 255 * (1 - alpha), PIXELS[..., 3:]], 2)
    put("8-bit.psd", psd(3, on_white.round().astype("u1"), struct.pack(">Ih", 2, -1)))
    put("runs.psb", psd(3, on_white.round().astype("u1"), struct.pack(">Qh", 2, -1), large=True))
    put("16-bit.psd", psd(3, (on_white * 257).astype(">u2"), bytes(8) + b"8BIMMt16" + bytes(4)))
    put("opaque-selection.psd", psd(3, PIXELS))
    put("opaque-float.psd", psd(3, light()[..., :3].astype(">f4")))
    put("opaque-cmyk.psd", psd(4, 255 - np.asarray(SMALL.convert("RGB").convert("CMYK"))))
    lab = in_lab() * alpha + [100, 0, 0] * (1 - alpha)
    codes = np.concatenate([(lab + [0, 128, 128]) * [655.35, 256, 256], alpha * 65535], 2).round()
    put("lab.psd", psd(9, codes.astype(">u2"), bytes(8) + b"8BIMMt16" + bytes(4)))
    planes = np.pad(COLOURS.reshape(4, 4)[:, :3].T, ((0, 0), (0, 252))).tobytes()
    put("opaque-indexed.psd", psd(2, np.uint8([[0, 1], [2, 3]]).repeat(5, 0).repeat(6, 1)[..., None], palette=planes))


def draw_floats() -> None:
    window = struct.pack("<4i", 3, -2, 14, 7)
    channels = b"".join(name + struct.pack("<xi4xii", 1, 1, 1) for name in (b"A", b"B", b"G", b"R")) + b"\0"
    head = b"v/1\1\2\0\0\0" + b"".join(f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value for name, kind, value in [
        ("channels", "chlist", channels), ("compression", "compression", b"\0"), ("dataWindow", "box2i", window),
        ("displayWindow", "box2i", window), ("lineOrder", "lineOrder", b"\0"), ("pixelAspectRatio", "float", struct.pack("<f", 1)),
        ("screenWindowCenter", "v2f", bytes(8)), ("screenWindowWidth", "float", struct.pack("<f", 1))]) + b"\0"
    values = light()
    values[..., :3] *= values[..., 3:]
    rows = [struct.pack("<ii", y - 2, 96) + row.T[::-1].astype("<f2").tobytes() for y, row in enumerate(values)]
    exr = head + b"".join([struct.pack("<Q", len(head) + 80 + 104 * y) for y in range(10)] + rows)
    put("rows.exr", exr)
    put("tiled-dwa.exr", run("exrmaketiled -z dwaa IN OUT", exr, "exr", "exr"))
    mantissas = np.concatenate([light()[..., :3] * 256, np.full((10, 12, 1), 128)], 2).round().astype("u1")
    runs = b"".join(b"\2\2\0\x0c" + b"".join(bytes([134, plane[0], 134, plane[6]]) for plane in row.T) for row in mantissas)
    put("opaque.hdr", b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 10 +X 12\n" + runs)


def draw_svgs() -> None:
    def svg(size: str, scale: int = 1) -> str:
        shapes = "".join(f'<rect x="{i % 2 * 6 * scale}" y="{i // 2 * 5 * scale}" width="{6 * scale}" height="{5 * scale}" '
                         f'fill="rgba({r},{g},{b},{a / 255:.3})"/>' for i, (r, g, b, a) in enumerate(COLOURS.reshape(4, 4)))
        return f'<svg xmlns="http://www.w3.org/2000/svg" {size}><title>é</title>{shapes}</svg>'
    put("no-size.svg", svg("").encode())
    put("percent.svgz", gzip.compress(svg('width="100%" height="100%" viewBox="0 0 12 10"').encode(), mtime=0))
    put("units.svg", svg('width="1.25in" height="75pt"', 10).encode())
    put("utf-16.svg", ('<?xml version="1.0" encoding="UTF-16"?>' + svg('height="20" viewBox="0 0 12 10"')).encode("utf-16"))
    put("prologue.svg", ('<?xml version="1.0" encoding="windows-1252"?>\n<!-- <html> -->\n<!DOCTYPE svg [\n<!ENTITY wide "12">\n'
                         '<!ENTITY odd "a>]">\n]>\n' + svg('width="&wide;" height="10"')).encode("cp1252"))


def mesa_decodes(gl_format: int, side: int, data: bytes) -> np.ndarray:
    gl, canvas = ctypes.CDLL("libOSMesa.so.8"), ctypes.create_string_buffer(4)
    gl.OSMesaCreateContext.restype = ctypes.c_void_p
    gl.OSMesaMakeCurrent(ctypes.c_void_p(gl.OSMesaCreateContext(0x1908, None)), canvas, 0x1401, 1, 1)
    gl.glCompressedTexImage2D(0xde1, 0, gl_format, side, side, 0, len(data), data)
    texels = np.zeros((side, side, 4), np.float32)
    gl.glGetTexImage(0xde1, 0, 0x1908, 0x1406, texels.ctypes.data_as(ctypes.c_void_p))
    return texels


def draw_blocks() -> None:
    random = np.random.default_rng(1)
    for name, dxgi, gl_format, nbytes, side in [
            ("bc1", 71, 0x83f1, 8, 16), ("bc2", 74, 0x83f2, 16, 16), ("bc3", 77, 0x83f3, 16, 16), ("bc4", 80, 0x8dbb, 8, 16),
            ("bc5", 83, 0x8dbd, 16, 16), ("bc5-signed", 84, 0x8dbe, 16, 16), ("bc6h", 95, 0x8e8f, 16, 64),
            ("bc6h-signed", 96, 0x8e8e, 16, 64), ("bc7", 98, 0x8e8c, 16, 96)]:
        blocks = random.integers(0, 256, (side * side // 16, nbytes), np.uint8)
        if name == "bc7":
            blocks[:, 0] = (blocks[:, 0] | 1) << np.arange(len(blocks)) % 8 & 255
        texels = mesa_decodes(gl_format, side, blocks.tobytes())
        colours = texels[..., :3]
        if name == "bc4":
            colours[:] = colours[..., :1]
        elif name == "bc5-signed":
            colours[:] = (colours + 1) / 2
        elif name.startswith("bc6h"):
            colours[:] = np.where(colours > 0.0031308, 1.055 * colours.clip(0, 1) ** (1 / 2.4) - 0.055, colours.clip(0, 1) * 12.92)
        (FILES / "blocks" / f"{name}.dds").write_bytes(dds((side - 1, side - 2), dxgi, blocks.tobytes()))
        Image.fromarray((texels[:-2, :-1] * 255).round().astype("u1")).save(FILES / "blocks" / f"{name}.dds.png", optimize=True)


if __name__ == "__main__":
    for folder in ("quarters", "blocks"):
        (FILES / folder).mkdir(parents=True, exist_ok=True)
    for draw in (draw_tiffs, draw_video_stills, draw_bitmaps, draw_psds, draw_floats, draw_svgs, draw_blocks):
        draw()
