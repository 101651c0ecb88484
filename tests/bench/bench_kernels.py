"""Warmed-up compiled code: beside HotSpot's two compilers, and under a debugger beside itself."""
import argparse
import re

from harness import BIN, JAVA, JDK, ROOT, WORK, Command, geometric_mean, measure, print_table

SOURCE = ROOT / "tests/bench/workloads/Kernels.java"
CLASSES = WORK / "kernel-classes"
# Each has a line that is never reached in its hot loop.
DEBUGGED = ["distances", "tree-map", "vectors", "strings", "exceptions"]


def best_nanos(commands: list[Command], kernel: str, millis: int) -> list[int]:
    """The best time of the kernel under each command. All must compute the same."""
    results, times = set(), []
    for command in commands:
        output = measure([*command, "-cp", CLASSES, "Kernels", kernel, str(millis)]).output
        report = re.search(r"^(-?\d+) (\d+)$", output, re.MULTILINE)
        if not report:
            raise SystemExit(f"{kernel} printed no result:\n{output}")
        results.add(report[1])
        times.append(int(report[2]))
    if len(results) > 1:
        raise SystemExit(f"{kernel} gave different results: {results}")
    return times


def time_compilers(kernels: list[str], millis: int) -> None:
    rows, to_c1, to_c2 = [], [], []
    for kernel in kernels:
        ours, c1, c2 = best_nanos([[BIN / "cjvm"], [JAVA, "-XX:TieredStopAtLevel=1"], [JAVA]], kernel, millis)
        to_c1.append(ours / c1)
        to_c2.append(ours / c2)
        rows.append([kernel, *(f"{figure:.2f}" for figure in (ours / 1e6, c1 / 1e6, c2 / 1e6, ours / c1, ours / c2))])
    rows.append(["Geometric mean", "", "", "", f"{geometric_mean(to_c1):.2f}", f"{geometric_mean(to_c2):.2f}"])
    print_table(["Kernel", "cjvm, ms", "C1, ms", "C2, ms", "Time over C1's", "Time over C2's"], rows)


def breakpoints_at(marker: str) -> list[str]:
    lines = SOURCE.read_text().splitlines()
    return [f"break Kernels.java:{number}" for number, line in enumerate(lines, 1) if marker in line]


def debugger(*commands: str) -> Command:
    return [BIN / "cjdb", "--batch", *(word for command in commands for word in ("-ex", command))]


def time_debugged(kernels: list[str], millis: int) -> None:
    ways = {
        "Unhit breakpoint": debugger(*breakpoints_at("Never reached"), "run"),
        "Watchpoint on another field": debugger("watch Kernels.untouched", "run"),
        "Stepping over it": debugger(*breakpoints_at("steps over this"), "run", "next", "continue"),
    }
    rows = []
    for kernel in kernels:
        alone, *debugged = best_nanos([[BIN / "cjvm"], *ways.values()], kernel, millis)
        rows.append([kernel, *(f"{nanos / alone:.2f}" for nanos in debugged)])
    print_table(["Time over the undebugged time", *ways], rows)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="kernels", description=__doc__)
    parser.add_argument("part", nargs="?", choices=["compilers", "debugged"])
    parser.add_argument("--only", nargs="+", metavar="KERNEL")
    parser.add_argument("--millis", type=int, default=1500, help="how long each VM runs each kernel")
    settings = parser.parse_args(arguments)
    measure([JDK / "bin/javac", "-g", "-d", CLASSES, SOURCE])
    if settings.part != "debugged":
        time_compilers(settings.only or measure([JAVA, "-cp", CLASSES, "Kernels"]).output.split(), settings.millis)
    if settings.part != "compilers":
        time_debugged(settings.only or DEBUGGED, settings.millis)
