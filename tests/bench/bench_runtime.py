"""The VM's slower roads, on cjvm beside HotSpot. Each also runs at a quarter of its size, to show how it grows."""
import argparse
import statistics
from pathlib import Path

from harness import BIN, JDK, WORK, Command, geometric_mean, measure, print_table

CLASSES = WORK / "runtime-classes"

# The methods of workloads/Roads.java, with their sizes.
ROADS = {
    "reflectiveCalls": 10_000_000,
    "reflectiveListing": 20_000,
    "proxyCalls": 50_000_000,
    "exceptions": 200_000,
    "stackTraces": 40_000,
    "stackWalks": 20_000,
    "deepStack": 10_000,
    "nestedLocks": 10_000,
    "failedChecks": 20_000_000,
    "allocatingThreads": 500,
    "hugeArrays": 1024,
    "byteLoops": 80_000,
    "randomNumbers": 80_000_000,
    "nativeCalls": 5_000_000,
    "contendedMonitor": 10_000_000,
    "contendedLock": 10_000_000,
    "waitAndNotify": 40_000,
    "handOffs": 100_000,
    "threadStarts": 10_000,
    "liveThreads": 5_000,
    "liveClasses": 100_000,
    "unloadedClasses": 40_000,
    "internedStrings": 2_000_000,
    "fileStreams": 200_000,
    "directBuffers": 200_000,
    "crc32": 100_000,
    "crc32c": 100_000,
    "adler32": 100_000,
    "md5": 10_000,
    "sha1": 20_000,
    "sha256": 20_000,
    "sha512": 10_000,
    "aesGcm": 10_000,
    "aesCbc": 10_000,
    "modularPowers": 200,
    "base64": 20_000,
    "transcendentals": 3_000_000,
}


def time_road(vm: Command, road: str, size: int, runs: int) -> tuple[str, float]:
    """The road's result, and the median of the seconds that it reports."""
    outputs = [measure([*vm, "-cp", CLASSES, "Roads", road, str(size)]).output.split() for _ in range(runs)]
    return outputs[0][0], statistics.median(float(seconds) for _, seconds in outputs)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./dev bench runtime", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=ROADS, default=list(ROADS), metavar="ROAD")
    parser.add_argument("--runs", type=int, default=3)
    settings = parser.parse_args(arguments)

    measure([JDK / "bin/javac", "-d", CLASSES, Path(__file__).parent / "workloads/Roads.java"])
    rows, ratios = [], []
    for road in settings.only:
        size = ROADS[road]
        result, ours = time_road([BIN / "cjvm"], road, size, settings.runs)
        expected, theirs = time_road([JDK / "bin/java"], road, size, settings.runs)
        if result != expected:
            raise SystemExit(f"{road}: {result}, where HotSpot has {expected}")
        _, quarter = time_road([BIN / "cjvm"], road, size // 4, settings.runs)
        ratios.append(theirs / ours)
        rows.append([road, f"{size:,}", f"{ours:.3f} s", f"{theirs:.3f} s", f"{ratios[-1]:.2f}x",
                     f"{ours / quarter:.1f}x"])
    rows.append(["Geometric mean", "", "", "", f"{geometric_mean(ratios):.2f}x", ""])
    print_table(["Road", "Size", "cjvm", "HotSpot", "Speed-up", "Time for 4x the size"], rows)
