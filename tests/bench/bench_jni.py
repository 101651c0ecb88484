"""Calls across JNI, on cjvm and on HotSpot."""
from pathlib import Path

from harness import BIN, JAVA, measure, print_table

TESTS = BIN.parent / "tests"


def nanos_per_call(vm: Path) -> dict[str, float]:
    output = measure([vm, f"-Djava.library.path={TESTS / 'native'}", "-cp", TESTS / "programs/jni", "Crossings"]).output
    return {name: float(nanos) for name, nanos in (line.split("\t") for line in output.splitlines() if "\t" in line)}


def main(arguments: list[str]) -> None:
    if arguments:
        raise SystemExit("The jni suite takes no arguments.")
    ours, theirs = nanos_per_call(BIN / "cjvm"), nanos_per_call(JAVA)
    print_table(["Native method", "cjvm, ns", "HotSpot, ns", "Speed-up"],
                [[name, f"{nanos:.1f}", f"{theirs[name]:.1f}", f"{theirs[name] / nanos:.2f}x"]
                 for name, nanos in ours.items()])
