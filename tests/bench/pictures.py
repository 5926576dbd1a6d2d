"""The benchmark's inputs: the user's own pictures where there are any, else generated ones."""
import io
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

Size = tuple[int, int]


def save(picture: Image.Image, kind: str = "PNG", **options: object) -> bytes:
    file = io.BytesIO()
    picture.save(file, kind, **{"icc_profile": None, **options})
    return file.getvalue()


def clouds(size: Size, seed: int) -> np.ndarray:
    """Noise from 0 to 1 with detail at every scale, falling off as a photograph's does."""
    random = np.random.default_rng(seed)
    field = random.normal(size=(4, 6)).astype(np.float32)
    while field.shape[1] < size[0]:
        field = np.asarray(Image.fromarray(field).resize((2 * field.shape[1], 2 * field.shape[0]), Image.BICUBIC))
        field = field + random.standard_normal(field.shape, np.float32) * (6 / field.shape[1]) ** 0.6
    return np.clip(np.asarray(Image.fromarray(field).resize(size, Image.BICUBIC)) / 7 + 0.5, 0, 1)


def generated_photo(seed: int) -> Image.Image:
    size = (3000, 2000)
    light = clouds(size, seed)
    light += 0.15 * (light > 0.55)
    tones = [Image.fromarray(clouds((96, 64), seed + shift)).resize(size, Image.BICUBIC) for shift in (10, 20, 30)]
    channels = [np.clip(255 * light * (0.4 + np.asarray(tone)), 0, 255).astype(np.uint8) for tone in tones]
    return Image.fromarray(np.dstack(channels))


def generated_sprite(seed: int) -> Image.Image:
    """Flat, outlined shapes with a soft shadow, on a clear ground."""
    random = np.random.default_rng(seed)
    shapes = Image.new("RGBA", (1024, 1024))
    for _ in range(9):
        x, y, radius, sides, *colour = map(int, random.integers([280, 280, 60, 3, 0, 0, 0], [744, 744, 230, 12, 256, 256, 256]))
        ImageDraw.Draw(shapes).regular_polygon((x, y, radius), sides, x, tuple(colour), "black")
    shadow = Image.new("RGBA", shapes.size)
    shadow.putalpha(shapes.getchannel("A").filter(ImageFilter.BoxBlur(16)))
    return Image.alpha_composite(shadow, shapes)


def survey(folder: Path) -> tuple[list[Path], list[Path]]:
    """A folder's opaque pictures, largest file first, and its cut-outs."""
    photos, sprites = [], []
    for path in sorted(filter(Path.is_file, folder.rglob("*")), key=lambda path: (-path.stat().st_size, path)):
        try:
            with Image.open(path) as picture:
                if min(picture.size) < 128:
                    continue
                cover = np.mean(picture.convert("RGBA").getchannel("A")) / 255 if picture.mode in ("RGBA", "LA", "P") else 1
                if cover == 1:
                    photos.append(path)
                elif cover < 0.8:  # A fuller one would hide what is under it, and blendd would skip that.
                    sprites.append(path)
        except (OSError, SyntaxError, ValueError):
            continue  # Not a picture that Pillow reads.
    return photos, sprites


class Pictures:
    def __init__(self, folder: Path | None) -> None:
        self.photos, self.sprites = survey(folder) if folder else ([], [])
        if folder and not self.photos + self.sprites:
            raise SystemExit(f"{folder} has no picture of at least 128 by 128 pixels")

    @cache
    def original(self, mode: str, index: int) -> Image.Image:
        paths, generate = (self.photos, generated_photo) if mode == "RGB" else (self.sprites, generated_sprite)
        return ImageOps.exif_transpose(Image.open(paths[index % len(paths)])).convert(mode) if paths else generate(index)

    @cache
    def photo(self, size: Size, index: int = 0) -> Image.Image:
        return ImageOps.fit(self.original("RGB", index), size, Image.LANCZOS)

    @cache
    def sprite(self, size: Size, index: int = 0) -> Image.Image:
        return self.original("RGBA", index).resize(size, Image.LANCZOS)

    @cache
    def photo_jpeg(self, size: Size) -> bytes:
        return save(self.photo(size), "JPEG", quality=85)

    @cache
    def photo_png(self, size: Size) -> bytes:
        return save(self.photo(size))

    @cache
    def sprite_png(self, size: Size, index: int = 0) -> bytes:
        return save(self.sprite(size, index))
