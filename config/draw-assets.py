#!/usr/bin/python3
"""Draws the example pictures in config/assets. Needs python3-numpy, python3-pil and fonts-noto-core."""
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont

Array = NDArray[np.float64]
ASSETS = Path(__file__).parent / "assets"
OVERSAMPLING = 4


def rgb(colour: str) -> Array:
    return np.array(ImageColor.getrgb(colour)) / 255


def ramp(at: Array, stops: dict[float, str]) -> Array:
    colours = np.array([rgb(colour) for colour in stops.values()])
    return np.stack([np.interp(at, list(stops), channel) for channel in colours.T], -1)


def mix(below: Array, above: Array, amount: Array) -> Array:
    return below + (above - below) * np.clip(amount, 0, 1)[..., None]


def noise(seed: int, width: int, height: int, columns: int, rows: int, octaves: int) -> Array:
    """Fractal noise about zero, whose coarsest octave has this many cells."""
    random = np.random.default_rng(seed)
    total = np.zeros((height, width))
    for octave in range(octaves):
        cells = random.uniform(-1, 1, (rows << octave, columns << octave)).astype(np.float32)
        total += np.array(Image.fromarray(cells).resize((width, height), Image.BICUBIC)) / 1.9**octave
    return total


def picture(values: Array) -> Image.Image:
    return Image.fromarray((np.clip(values, 0, 1) * 255).round().astype(np.uint8))


def pines(width: int, height: int, shore: Array) -> Array:
    """The coverage of a forest that stands on `shore` and thins out towards the middle."""
    random = np.random.default_rng(4)
    mask = Image.new("L", (width * OVERSAMPLING, height * OVERSAMPLING))
    draw = ImageDraw.Draw(mask)
    for x in random.integers(0, width, 420):
        tall = (abs(x / width - 0.58) - 0.17) * random.uniform(150, 520)
        for tier in np.linspace(0, 1, 16) if tall > 8 else []:
            top, reach = shore[x] - tall * (1 - tier), tall * (0.02 + 0.16 * tier) * random.uniform(0.7, 1.2)
            bough = np.array([x, top - tall / 12, x + reach, top + tall / 12, x - reach, top + tall / 12])
            draw.polygon(list(bough * OVERSAMPLING), 255)
    return np.array(mask.reduce(OVERSAMPLING)) / 255


def landscape(width: int = 1600, height: int = 1000, water: int = 700) -> Image.Image:
    y, x = np.mgrid[:water, :width].astype(float)
    sun = np.hypot(x - 0.64 * width, y - 0.56 * water)
    scene = ramp(y / water, {0: "#1d2a62", 0.25: "#5b4a94", 0.45: "#d4738c", 0.62: "#ffae78", 1: "#ffe0a8"})
    clouds = noise(7, width, water, 4, 9, 6) - 0.25
    lit = ramp(sun / width, {0: "#ffe6b8", 0.2: "#ff9d8a", 0.6: "#7a5596"})
    scene = mix(scene, lit, clouds * 0.9 * np.sin(np.pi * np.clip(y / water / 0.62, 0, 1)))
    scene = mix(scene, rgb("#fff0c8"), np.exp(-sun / 130) + np.clip(42 - sun, 0, 4) / 4)

    for index, colour in enumerate(["#b9719a", "#8a5a92", "#5d467f", "#393265"]):
        valley = np.minimum(abs(x[0] / width - 0.62), 0.4) * (330 - 45 * index)
        crags = abs(noise(20 + index, width, 1, 6, 1, 8)[0]) * (95 - 17 * index)
        depth = y - (water * (0.58 + 0.115 * index) - valley + crags)
        rock = rgb(colour) * (1 + 0.035 * noise(index, width, water, 40, 12, 4))[..., None]
        haze = depth / (520 + 200 * index) + 0.55 * np.exp(-sun / 190)
        scene = mix(scene, mix(rock, rgb("#f7ac9a"), haze), depth / 1.5 + 0.5)

    shore = water - np.clip(abs(x[0] / width - 0.58) - 0.17, 0, 1) * 70
    scene = mix(scene, rgb("#171a3a"), np.maximum(pines(width, water, shore), y - shore))

    y, x = np.mgrid[:height - water, :width].astype(float)
    ripples = noise(9, width, height - water, 10, 60, 3) * (0.15 + y / 220)
    rows, columns = np.clip(water - 1 - y * 1.25 + ripples * 12, 0, water - 1), np.clip(x + ripples * 9, 0, width - 1)
    lake = mix(scene[rows.astype(int), columns.astype(int)], rgb("#1b2450"), 0.2 + y / 800 + ripples * 0.04)
    return picture(np.vstack([scene, lake]))


def logo() -> Image.Image:
    y, x = np.mgrid[:160, :560].astype(float)
    dark, clear = np.ones((160, 560, 3)), np.ones((160, 560))
    for centre_x, centre_y, colour in [(80, 56, "#ff4d6d"), (54, 102, "#2fd9a0"), (106, 102, "#4d7cff")]:
        disc = np.clip(48.5 - np.hypot(x - centre_x, y - centre_y), 0, 1)
        dark, clear = dark * (1 - disc[..., None] * rgb(colour)), clear * (1 - disc)
    mark = picture(np.dstack([(1 - dark) / np.maximum(1 - clear, 1e-6)[..., None], 1 - clear]))
    word = Image.new("RGBA", mark.size, "#ffffff00")
    ImageDraw.Draw(word).text((176, 120), "blendd", "white", ImageFont.truetype("NotoSans-Bold.ttf", 108), "ls")
    return Image.alpha_composite(mark, word)


def avatar() -> Image.Image:
    """A fox. Its left half is given on a grid of 100, and mirrored a shade darker."""
    side = 400 * OVERSAMPLING
    y, x = np.mgrid[:side, :side] / side
    face = picture(ramp((x + y) / 2, {0: "#37d6c0", 1: "#3556c9"}))
    draw = ImageDraw.Draw(face)
    for left, right, points in [
        ("#e8672a", "#d1561f", [50, 66, 32, 70, 20, 100, 50, 100]),
        ("#f6e3d2", "#e6cfbb", [50, 70, 37, 72, 50, 100]),
        ("#f47a30", "#e06726", [21, 15, 44, 33, 23, 48]),
        ("#47262e", "#3a1e26", [25, 24, 37, 34, 26, 41]),
        ("#fff7ee", "#f0e2d4", [50, 45, 22, 46, 14, 60, 50, 82]),
        ("#ff9440", "#f27d31", [50, 30, 39, 31, 24, 41, 17, 55, 36, 57, 46, 75, 50, 77]),
        ("#2b1b27", "#2b1b27", [32, 49, 39, 50, 42, 55, 35, 54]),
        ("#2b1b27", "#2b1b27", [50, 73, 45, 74, 46, 77, 50, 80]),
    ]:
        half = np.array(points).reshape(-1, 2) * side / 100
        draw.polygon(list(half.ravel()), left)
        draw.polygon(list((half * [-1, 1] + [side, 0]).ravel()), right)
    return face.reduce(OVERSAMPLING)


def particles() -> dict[str, Image.Image]:
    y, x = (np.mgrid[:256, :256] - 127.5) / 128
    radius = np.hypot(x, y)
    fade = np.clip(1 - radius, 0, 1)

    rays = sum(gain * np.exp(-abs(across) * 45 / (fade + 0.05)) * fade**power
               for across, gain, power in [(x, 1, 1), (y, 1, 1), (x + y, 0.6, 3), (x - y, 0.6, 3)])
    spark = np.clip(rays + 1.5 * fade**5 + 0.25 * fade**2, 0, 1)
    spark_colour = ramp(spark, {0: "#3d7bff", 0.5: "#8fd8ff", 1: "#ffffff"})

    heat = np.clip(fade * (1.25 + 0.6 * noise(3, 256, 256, 6, 6, 4)), 0, 1)
    fire = np.clip(heat * 1.7, 0, 1) ** 2
    fire_colour = ramp(heat, {0: "#ff3c14", 0.4: "#ff7a1e", 0.7: "#ffc83c", 1: "#fffbe0"})
    return {"spark": picture(np.dstack([spark_colour, spark])),
            "fire": picture(np.dstack([fire_colour, fire])),
            "fire-premultiplied": picture(np.dstack([fire_colour * fire[..., None], fire]))}


if __name__ == "__main__":
    landscape().save(ASSETS / "landscape.jpg", quality=90, optimize=True)
    logo().save(ASSETS / "logo.png", optimize=True)
    avatar().save(ASSETS / "avatar.png", optimize=True)
    for name, texture in particles().items():
        texture.save(ASSETS / f"particles/{name}.png", optimize=True)
