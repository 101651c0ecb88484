"""Times cjmat on dumps of 1 GB, beside HotSpot writing them and beside other analyzers."""
import argparse
import shlex
import shutil
from pathlib import Path

from harness import BIN, JAVA, JDK, WORK, Command, Timing, compare, measure, print_table

CJMAT = BIN / "cjmat"
WORKLOADS = Path(__file__).parent / "workloads/analyzer"
CLASSES = WORK / "analyzer"
VISUALVM = Path("/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar")
# For each shape: a class with millions of instances, and the static field that holds them.
SHAPES = {"map": ("HeapShapes$Customer", "HeapShapes.customers"), "graph": ("HeapShapes$Node", "HeapShapes.tangle")}


def make_dump(shape: str, scale: float) -> tuple[Path, float]:
    """The dump, and the seconds that HotSpot took to write it."""
    dump = WORK / f"{shape}-{scale:g}.hprof"
    dump.unlink(missing_ok=True)
    heap = f"-Xmx{int(3000 + 900 * scale)}m"
    output = measure([JAVA, heap, "-cp", CLASSES, "HeapShapes", shape, dump, str(scale)]).output
    return dump, float(output.split()[-1])


def analyse(dump: Path, runs: int, *options: str) -> Timing:
    """The median of whole main jobs, each from nothing."""
    timings = []
    for _ in range(runs):
        shutil.rmtree(dump.with_suffix(".cjmat"), ignore_errors=True)
        timings.append(measure([CJMAT, dump, *options]))
    return sorted(timings, key=lambda timing: timing.seconds)[runs // 2]


def time_peers(dump: Path, ours: Timing, write_seconds: float, peers: dict[str, str]) -> None:
    rows = [["cjmat", f"{ours.seconds:.2f}", "1.0", f"{ours.peak_mib:.0f}"],
            ["HotSpot writing the dump", f"{write_seconds:.2f}", f"{write_seconds / ours.seconds:.1f}", ""]]
    for name, command in peers.items():
        timing = measure(["sh", "-c", command.replace("{}", shlex.quote(str(dump)))])
        bound = "over " if "timed out" in timing.output else ""
        rows.append([name, f"{bound}{timing.seconds:.1f}", f"{bound}{timing.seconds / ours.seconds:.1f}",
                     f"{timing.peak_mib:.0f}"])
    print_table([f"{dump.name}, {dump.stat().st_size / 1e6:.0f} MB", "seconds", "times cjmat's", "peak MiB"], rows)


def time_questions(dump: Path, shape: str, ours: Timing, runs: int) -> None:
    class_name, field = SHAPES[shape]
    some_instance = f"SELECT address FROM objects WHERE class = '{class_name}' LIMIT 1 OFFSET 100000"
    address = measure([CJMAT, "sql", dump, some_instance]).output.split()[-1]
    questions = {
        "histogram": ["histogram"],
        "dominators": ["dominators", field, "--depth", "3"],
        "inspect a field": ["inspect", field],
        "inspect an object": ["inspect", address],
        "path to an object": ["path", address],
        "paths to a class": ["path", class_name],
        "indexed SQL": ["sql", f"SELECT * FROM refs JOIN objects ON address = source WHERE target = {address}"],
        "threads": ["threads"],
        "instances": ["instances", class_name],
        "waste": ["waste"],
    }
    commands: list[Command] = [[CJMAT, words[0], dump, *words[1:]] for words in questions.values()]
    print_table([f"once {dump.name} is analysed", "ms", "part of the main job"],
                [[name, f"{timing.seconds * 1000:.0f}", f"1/{ours.seconds / timing.seconds:.1f}"]
                 for name, timing in zip(questions, compare(commands, runs))])


def visualvm_command(limit_seconds: int) -> str:
    """The library keeps an index beside the dump, which would spare it the work next time."""
    measure([JDK / "bin/javac", "-cp", VISUALVM, "-d", CLASSES, WORKLOADS / "BiggestObjects.java"])
    java = shlex.join([str(JAVA), "-cp", f"{VISUALVM}:{CLASSES}", "BiggestObjects"])
    return (f"timeout {limit_seconds} {java} {{}}; status=$?; rm -rf {{}}.hwcache; "
            "[ $status = 124 ] && echo timed out || exit $status")


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./dev bench analyzer", description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=list(SHAPES), default=list(SHAPES))
    parser.add_argument("--scale", type=float, default=1, help="10 makes dumps of 10 GB")
    parser.add_argument("--max-memory", metavar="SIZE", help="passed to cjmat's main job")
    parser.add_argument("--peer", action="append", default=[], metavar="COMMAND", help="with {} for the dump")
    parser.add_argument("--visualvm-seconds", type=int, default=150, help="its time limit; 0 leaves it out")
    parser.add_argument("--runs", type=int, default=3)
    settings = parser.parse_args(arguments)

    measure([JDK / "bin/javac", "-d", CLASSES, WORKLOADS / "HeapShapes.java"])
    peers = {Path(command.split()[0]).name: command for command in settings.peer}
    if settings.visualvm_seconds:
        peers["VisualVM's library"] = visualvm_command(settings.visualvm_seconds)
    for shape in settings.shapes:
        dump, write_seconds = make_dump(shape, settings.scale)
        ours = analyse(dump, settings.runs, *(["--max-memory", settings.max_memory] if settings.max_memory else []))
        time_peers(dump, ours, write_seconds, peers)
        time_questions(dump, shape, ours, settings.runs)
        shutil.rmtree(dump.with_suffix(".cjmat"))
        dump.unlink()
