"""The collectors, heap dumps and allocation sampling, on cjvm beside HotSpot."""
import argparse
import re
import statistics
import subprocess
from pathlib import Path
from typing import Callable, Sequence

import bench_vm
from harness import BIN, JAVA, JDK, WORK, Command, compare, geometric_mean, measure, print_table

CLASSES = WORK / "memory-classes"
VMS = [str(BIN / "cjvm"), str(JAVA)]
SHAPES = ["trees", "cache", "queue", "index"]
COLLECTORS = ["Serial", "Parallel"]
HEAP = ["-Xms256m", "-Xmx256m"]
PAUSE = re.compile(r"Pause .* ([\d.]+)ms$", re.MULTILINE)


def churn(shape: str, scale: int) -> list[str]:
    return ["-cp", str(CLASSES), "Churn", shape, str(scale)]


def workloads(settings: argparse.Namespace, synthetic: bool) -> dict[str, list[str]]:
    def is_wanted(name: str) -> bool:
        return not settings.only or name.lower() in settings.only

    shapes = {shape: churn(shape, 100) for shape in SHAPES if synthetic and is_wanted(shape)}
    return shapes | {program.name: program.arguments(program.long)
                     for program in bench_vm.programs(JDK) if is_wanted(program.name)}


def medians(commands: Sequence[Command], runs: int, read: Callable[[str], list[float]]) -> list[list[float]]:
    """For each command, the median of each number that `read` finds in its output."""
    rounds = [[read(measure(command).output) for command in commands] for _ in range(runs)]
    return [[statistics.median(values) for values in zip(*results)] for results in zip(*rounds)]


def pauses(log: str) -> list[float]:
    millis = [float(pause) for pause in PAUSE.findall(log)]
    return [sum(millis), max(millis, default=0)]


def time_collections(settings: argparse.Namespace) -> None:
    for collector in settings.collectors:
        rows, ratios = [], []
        for name, arguments in workloads(settings, synthetic=True).items():
            commands = [[vm, f"-XX:+Use{collector}GC", *HEAP, "-Xlog:gc", *arguments] for vm in VMS]
            ours, theirs = medians(commands, settings.runs, pauses)
            ratios.append(theirs[0] / ours[0])
            rows.append([name, f"{ours[0]:.0f} ms", f"{theirs[0]:.0f} ms", f"{ratios[-1]:.2f}x",
                         f"{ours[1]:.0f} / {theirs[1]:.0f} ms"])
        rows.append(["Geometric mean", "", "", f"{geometric_mean(ratios):.2f}x", ""])
        print_table([f"{collector}: total pauses", "cjvm", "HotSpot", "Ratio", "Longest pause"], rows)


def smallest_heap_mib(vm: str, arguments: list[str]) -> int:
    """To within 2 MiB, which is how both VMs round. A run that thrashes for 3 s of processor time has failed."""
    fails, runs = 0, 128
    while runs - fails > 2:
        middle = (fails + runs) // 4 * 2
        command = ["prlimit", "--cpu=3", vm, f"-Xmx{middle}m", "-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData",
                   *arguments]
        status = subprocess.run(command, capture_output=True, check=False).returncode
        fails, runs = (middle, runs) if status else (fails, middle)
    return runs


def find_smallest_heaps(settings: argparse.Namespace) -> None:
    rows = []
    for shape in (shape for shape in SHAPES if not settings.only or shape in settings.only):
        for collector in settings.collectors:
            sizes = [smallest_heap_mib(vm, [f"-XX:+Use{collector}GC", *churn(shape, 8)]) for vm in VMS]
            rows.append([f"{shape}, {collector}", *(f"{size} MiB" for size in sizes)])
    print_table(["Smallest heap", "cjvm", "HotSpot"], rows)


def time_dump(settings: argparse.Namespace) -> None:
    commands = [[vm, "-Xms2g", "-Xmx2g", "-cp", str(CLASSES), "Dumping", "dumping.hprof"] for vm in VMS]
    ours, theirs = medians(commands, settings.runs, lambda output: [float(word) for word in output.split()])
    rows = [[name, f"{ours[i] * 1e3:.0f} ms", f"{theirs[i] * 1e3:.0f} ms", f"{theirs[i] / ours[i]:.1f}x"]
            for i, name in enumerate(["Longest stall", "File complete"])]
    rows.append(["File size", f"{ours[2] / 2**20:.0f} MiB", f"{theirs[2] / 2**20:.0f} MiB", ""])
    print_table(["Dumping 1 GB", "cjvm", "HotSpot", "Ratio"], rows)


def time_sampling(settings: argparse.Namespace) -> None:
    rows, ratios = [], []
    for name, arguments in workloads(settings, synthetic=False).items():
        commands = [[VMS[0], "-Xmx256m", f"-XX:{sign}SampleAllocations", *arguments] for sign in "-+"]
        off, on = compare(commands, settings.runs)
        ratios.append(on.seconds / off.seconds)
        rows.append([name, f"{off.seconds:.2f} s", f"{on.seconds:.2f} s", f"{ratios[-1] - 1:+.1%}"])
    rows.append(["Geometric mean", "", "", f"{geometric_mean(ratios) - 1:+.1%}"])
    print_table(["Allocation sampling", "Off", "On", "Cost"], rows)


def main(arguments: list[str]) -> None:
    parts = {"pauses": time_collections, "heap": find_smallest_heaps, "dump": time_dump, "sampling": time_sampling}
    parser = argparse.ArgumentParser(prog="./dev bench memory", description=__doc__)
    parser.add_argument("part", nargs="?", choices=list(parts), help="default: all")
    parser.add_argument("--only", nargs="+", type=str.lower, metavar="PROGRAM")
    parser.add_argument("--collectors", nargs="+", choices=COLLECTORS, default=COLLECTORS)
    parser.add_argument("--runs", type=int, default=3)
    settings = parser.parse_args(arguments)

    measure([JDK / "bin/javac", "-d", CLASSES, *(Path(__file__).parent / "workloads/memory").glob("*.java")])
    measure([JDK / "bin/javac", "-d", bench_vm.CLASSES, *bench_vm.WORKLOADS.glob("*.java")])
    for name, part in parts.items():
        if settings.part in (None, name):
            part(settings)
