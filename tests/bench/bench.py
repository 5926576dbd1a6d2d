"""Times blendd beside sharp, Skia and Takumi, and prints Markdown. Run it through `make bench-requests BENCH='...'`.

A ratio is the faster peer's time over blendd's. A peer counts only if its picture agrees with blendd's.
The wide table varies one thing at a time from a usual input sent as JSON. With --sizes, --interfaces or --isas
it has every combination of those given instead.
"""
import argparse
import io
import itertools
import math
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple

from PIL import Image, ImageChops, ImageStat

from contenders import INTERFACES, Contender, Staged, Timing
from pictures import Pictures
from rows import BOTH, EVERYDAY, FEATURES, PEERS, SIZES, Row

AGREEMENT_DECIBELS = 28
WORST_SHOWN = 15
STAGES = ("upload", "parse", "plan", "render", "send", "decode", "filter", "blend", "encode")


class Column(NamedTuple):
    size: str = "usual"
    interface: str = "json"
    isa: str = "best"

    def __str__(self) -> str:
        return " ".join(value for value, usual in zip(self, Column()) if value != usual) or "usual"


@dataclass
class Cell:
    ours: Timing
    peer: str
    theirs: Timing
    decibels: float
    agrees: bool

    @property
    def ratio(self) -> float:
        return self.theirs.milliseconds / self.ours.milliseconds

    @property
    def size_ratio(self) -> float:
        return len(self.ours.file) / len(self.theirs.file)


def opened(file: bytes) -> Image.Image:
    """Debian's Pillow reads no AVIF."""
    if file[4:12] == b"ftypavif":
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "in.avif").write_bytes(file)
            subprocess.run(["avifdec", "in.avif", "out.png"], cwd=folder, check=True, capture_output=True)
            file = Path(folder, "out.png").read_bytes()
    return Image.open(io.BytesIO(file))


def decibels(one: bytes, other: bytes) -> float:
    """The peak signal-to-noise ratio of two files' premultiplied colour."""
    first, second = (Image.merge("RGB", opened(file).convert("RGBA").convert("RGBa").split()[:3])
                     for file in (one, other))
    if first.size != second.size:
        return 0
    error = sum(rms * rms for rms in ImageStat.Stat(ImageChops.difference(first, second)).rms) / 3
    return 10 * math.log10(255 * 255 / error) if error else math.inf


def compare(ours: Timing, peers: dict[str, Timing], must_agree: bool = True) -> Cell:
    """Against the fastest peer that agrees, or failing that the fastest."""
    cells = []
    for name, theirs in sorted(peers.items(), key=lambda peer: peer[1].milliseconds):
        closeness = decibels(ours.file, theirs.file)
        cells.append(Cell(ours, name, theirs, closeness, closeness >= AGREEMENT_DECIBELS or not must_agree))
        if cells[-1].agrees:
            return cells[-1]
    return cells[0]


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(title: str, *headings: object) -> None:
    print(f"\n## {title}\n")
    print_row(*headings)
    print("|---" * len(headings) + "|")


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.pictures = Pictures(options.pictures)
        self.results: dict[str, Cell] = {}
        self.stages: dict[str, dict[str, float]] = {}

    def chosen(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if any(fnmatch(name, pattern) for pattern in self.options.rows or ["*"])]

    @contextmanager
    def contenders(self, *names: str) -> Iterator[dict[str, Contender]]:
        with ExitStack() as stack:
            yield {name: stack.enter_context(closing(Contender(name, self.folder))) for name in names}

    def record(self, label: str, cell: Cell, peers: dict[str, Timing]) -> str:
        self.results[label] = cell
        if self.options.keep:
            self.options.keep.mkdir(parents=True, exist_ok=True)
            for name, timing in {"blendd": cell.ours, **peers}.items():
                extension = "avif" if timing.file[4:12] == b"ftypavif" else str(opened(timing.file).format).lower()
                (self.options.keep / f"{label} {name}.{extension}".replace(" ", "_")).write_bytes(timing.file)
        time = f" ({cell.ours.milliseconds:.2f} ms)" if self.options.milliseconds else ""
        return f"{cell.ratio:.1f}x{'' if cell.agrees else ' ≠'}{time}"

    def workload(self, name: str) -> None:
        staged, seconds = Staged(EVERYDAY[name](self.pictures), self.folder), 4 * self.options.seconds
        with self.contenders("best", *BOTH) as contenders:
            rates = {key: each.throughput(staged, 0) and each.throughput(staged, 2 * seconds) for key, each in contenders.items()}
            timings = {key: each.latency(staged, "json", seconds) for key, each in contenders.items()}
            peaks = {key: each.peak_mebibytes() for key, each in contenders.items()}
            self.stages[name] = contenders["best"].stage_milliseconds(staged, seconds)
        ours, rate, peak = timings.pop("best"), rates.pop("best"), peaks.pop("best")
        cell = compare(ours, timings)
        print_row(name, f"{ours.milliseconds:.2f} ms", f"{cell.peer} {cell.theirs.milliseconds:.1f} ms",
                  self.record(name, cell, timings), f"{rate / max(rates.values()):.1f}x ({rate:.0f}/s)",
                  f"{len(ours.file) / len(timings['sharp'].file):.2f}", f"{peak:.0f} / {min(peaks.values()):.0f} MiB")

    def feature(self, name: str, row: Row, columns: list[Column], contenders: dict[str, Contender]) -> None:
        staged = {size: Staged(row.build(self.pictures, SIZES[size]), self.folder) for size in {column.size for column in columns}}
        peer_timings: dict[tuple[str, str], dict[str, Timing]] = {}
        if not row.peers:
            timings = (contenders[column.isa].latency(staged[column.size], column.interface, self.options.seconds) for column in columns)
            print_row(name, "none has it", *(f"{timing.milliseconds:.2f} ms" for timing in timings), "", "")
            return
        texts = []
        for column in columns:
            arguments = staged[column.size], column.interface, self.options.seconds
            if column[:2] not in peer_timings:
                names = self.peers_for(name, row, column, peer_timings)
                peer_timings[column[:2]] = {peer: contenders[peer].latency(*arguments) for peer in names}
            peers = peer_timings[column[:2]]
            cell = compare(contenders[column.isa].latency(*arguments), peers, not row.stand_in)
            texts.append(self.record(f"{name} {column}", cell, peers))
        first = self.results[f"{name} {columns[0]}"]
        print_row(name, first.peer + (f" ({row.stand_in})" if row.stand_in else ""), *texts,
                  f"{first.size_ratio:.2f}", f"{first.decibels:.0f}")

    def peers_for(self, name: str, row: Row, column: Column, known: dict[tuple[str, str], dict[str, Timing]]) -> list[str]:
        """A peer that took twice the other's time on the usual input is spared the large one."""
        usual = self.results.get(f"{name} {Column()}")
        if column.size != "large" or not usual:
            return list(row.peers)
        return [peer for peer, timing in known[Column()[:2]].items() if timing.milliseconds < 2 * usual.theirs.milliseconds]

    def columns(self) -> list[Column]:
        picked = self.options.sizes, self.options.interfaces, self.options.isas
        if any(picked):
            return list(itertools.starmap(Column, itertools.product(*(values or [usual] for values, usual in zip(picked, Column())))))
        has_avx2 = "avx2" in Path("/proc/cpuinfo").read_text()
        return [*(Column(size) for size in ("usual", "small", "large")), *(Column(interface=name) for name in INTERFACES[1:]),
                *([Column(isa="avx2")] if has_avx2 else [])]

    def run(self) -> None:
        if workloads := self.chosen(EVERYDAY):
            print_head("Everyday requests", "Workload", "blendd", "Faster peer", "Latency", "Throughput",
                       "Size / sharp's", "Peak memory / leaner peer's")
            for name in workloads:
                self.workload(name)
            print_head("Milliseconds in each stage", "Workload", *STAGES)
            for name, milliseconds in self.stages.items():
                print_row(name, *(f"{milliseconds.get(stage, 0):.2f}" for stage in STAGES))
        if features := self.chosen(FEATURES):
            columns = self.columns()
            print_head("Every feature", "Feature", "Faster peer", *columns, "Size / peer's", "Agreement, dB")
            with self.contenders(*PEERS, *{column.isa for column in columns}) as contenders:
                for name in features:
                    self.feature(name, FEATURES[name], columns, contenders)
        self.print_worst()

    def print_worst(self) -> None:
        print_head("Worst ratios", "Case", "Ratio", "blendd", "Peer", "Size / peer's")
        for label, cell in sorted(self.results.items(), key=lambda result: result[1].ratio)[:WORST_SHOWN]:
            print_row(label, f"{cell.ratio:.2f}x", f"{cell.ours.milliseconds:.2f} ms",
                      f"{cell.peer} {cell.theirs.milliseconds:.2f} ms", f"{cell.size_ratio:.2f}")
        if unlike := [f"{label} ({cell.decibels:.0f} dB)" for label, cell in self.results.items() if not cell.agrees]:
            print(f"\n≠ No peer's picture is within {AGREEMENT_DECIBELS} dB of blendd's: {', '.join(unlike)}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help="names or patterns, from: " + ", ".join([*EVERYDAY, *FEATURES]))
    parser.add_argument("--sizes", nargs="+", choices=SIZES)
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES)
    parser.add_argument("--isas", nargs="+", choices=("best", "avx512", "avx2", "portable"))
    parser.add_argument("--pictures", type=Path, help="a folder of your own pictures")
    parser.add_argument("--seconds", type=float, default=0.12, help="how long each cell is repeated")
    parser.add_argument("--milliseconds", action="store_true", help="show blendd's time beside each ratio")
    parser.add_argument("--keep", type=Path, help="a folder for every contender's pictures")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(parser.parse_args(), Path(folder))
        if not bench.chosen([*EVERYDAY, *FEATURES]):
            parser.error("no row has such a name")
        try:
            bench.run()
        except RuntimeError as error:
            sys.exit(f"A request failed: {error}")


if __name__ == "__main__":
    main()
