"""Times cjmat's main job beside HotSpot writing the dump and beside other analyzers; then each command and page."""
import argparse
import http.client
import shlex
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from harness import BIN, JAVA, JDK, ROOT, WORK, Command, Timing, compare, measure, print_table

CJMAT = BIN / "cjmat"
WORKLOADS = Path(__file__).parent / "workloads/analyzer"
CLASSES = WORK / "analyzer"
VISUALVM = Path("/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar")
FIELD = "HeapShapes.held"

# For each shape in HeapShapes.java, a class with many instances.
LARGE_SHAPES = {"map": "HeapShapes$Customer", "graph": "HeapShapes$Link"}
OTHER_SHAPES = {"small": "HeapShapes$Customer", "javac": "com.sun.tools.javac.util.List", "tree": "HeapShapes$Customer",
                "array": "java.lang.Integer", "chains": "java.util.LinkedList$Node", "classes": "java.lang.Class",
                "loaders": "HeapShapes$Definer", "threads": "java.lang.Thread", "stack": "HeapShapes$Link",
                "roots": "HeapShapes$Link"}
SHAPES = LARGE_SHAPES | OTHER_SHAPES


@dataclass
class Subject:
    """A dump, and what to ask about in it."""
    dump: Path
    class_name: str
    far_object: str

    def referrers_query(self) -> str:
        return f"SELECT * FROM refs JOIN objects ON address = source WHERE target = {self.far_object}"


def make_dump(shape: str, scale: float, suffix: str = "") -> tuple[Path, float]:
    """The dump, and the seconds that HotSpot took to write it."""
    dump = WORK / f"{shape}-{scale:g}.hprof{suffix}"
    dump.unlink(missing_ok=True)
    output = measure([JAVA, f"-Xmx{int(3000 + 900 * scale)}m", f"-Dsources={ROOT / 'tests/programs'}",
                      "-cp", CLASSES, "HeapShapes", shape, dump, str(scale)]).output
    return dump, float(output.split()[-1])


def folder_of(dump: Path) -> Path:
    return dump.with_name(dump.name.split(".hprof")[0] + ".cjmat")


def analyse(dump: Path, runs: int, *options: str, prefix: Command = ()) -> Timing:
    """The median of whole main jobs, each from nothing."""
    timings = []
    for _ in range(runs):
        shutil.rmtree(folder_of(dump), ignore_errors=True)
        timings.append(measure([*prefix, CJMAT, dump, *options]))
    return sorted(timings, key=lambda timing: timing.seconds)[runs // 2]


def subject_of(dump: Path, shape: str) -> Subject:
    marker = "SELECT address FROM objects WHERE class = 'HeapShapes$Marker'"
    return Subject(dump, SHAPES[shape], measure([CJMAT, "sql", dump, marker]).output.split()[-1])


def time_peers(dump: Path, ours: Timing, write_seconds: float, peers: dict[str, str]) -> None:
    rows = [["cjmat", f"{ours.seconds:.2f}", "1.0", f"{ours.peak_mib:.0f}"],
            ["HotSpot writing the dump", f"{write_seconds:.2f}", f"{write_seconds / ours.seconds:.1f}", ""]]
    for name, command in peers.items():
        timing = measure(["sh", "-c", command.replace("{}", shlex.quote(str(dump)))])
        bound = "over " if "timed out" in timing.output else ""
        rows.append([name, f"{bound}{timing.seconds:.1f}", f"{bound}{timing.seconds / ours.seconds:.1f}",
                     f"{timing.peak_mib:.0f}"])
    print_table([f"{dump.name}, {dump.stat().st_size / 1e6:.0f} MB", "seconds", "times cjmat's", "peak MiB"], rows)


def time_commands(subject: Subject, runs: int) -> dict[str, float]:
    questions = {
        "histogram": ["histogram"],
        "dominators": ["dominators", FIELD, "--depth", "3"],
        "inspect a field": ["inspect", FIELD],
        "inspect the far object": ["inspect", subject.far_object],
        "path to the far object": ["path", subject.far_object],
        "paths to a class": ["path", subject.class_name],
        "instances": ["instances", subject.class_name],
        "indexed SQL": ["sql", subject.referrers_query()],
        **{name: [name] for name in ["threads", "loaders", "offheap", "finalizers", "unreachable", "properties"]},
        "retained by a field": ["retained", FIELD],
        "retained by a class": ["retained", subject.class_name],
        "diagram": ["diagram", subject.far_object, "diagram.svg"],
        "report again": ["report"],
        "waste": ["waste"],
        "diff": ["diff", str(subject.dump)],
    }
    commands: list[Command] = [[CJMAT, words[0], subject.dump, *words[1:]] for words in questions.values()]
    return {name: timing.seconds for name, timing in zip(questions, compare(commands, runs))}


def time_copies(subject: Subject, kinds: list[str]) -> dict[str, float]:
    copy = WORK / "copy"
    seconds = {}
    for kind in kinds:
        copy.unlink(missing_ok=True)
        seconds[kind] = measure([CJMAT, kind, subject.dump, copy]).seconds
        copy.unlink()
    return seconds


def time_page(url: str) -> float:
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc)
    start = time.perf_counter()
    connection.request("GET", f"{parts.path}?{parts.query}")
    response = connection.getresponse()
    response.read()
    connection.close()
    if response.status != 200:
        raise SystemExit(f"status {response.status} from {url}")
    return time.perf_counter() - start


def time_pages(subject: Subject, runs: int) -> dict[str, float]:
    pages = {
        "report": "",
        **{name: name for name in ["histogram", "dominators", "threads", "loaders", "waste", "offheap", "finalizers",
                                   "unreachable", "properties"]},
        "a field": f"inspect?target={FIELD}",
        "the far object": f"inspect?target={subject.far_object}",
        "a class": f"instances?target={quote(subject.class_name)}",
        "SQL": f"sql?target={quote(subject.referrers_query())}",
    }
    with subprocess.Popen([CJMAT, "serve", subject.dump], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          text=True) as server:
        try:
            assert server.stdout
            home = server.stdout.readline().strip()
            return {f"page: {name}": statistics.median(time_page(home + page) for _ in range(runs))
                    for name, page in pages.items()}
        finally:
            server.terminate()


def time_gzip(shape: str, scale: float, plain: Path, runs: int) -> None:
    packed, _ = make_dump(shape, scale, suffix=".gz")
    rows = []
    prefixes: dict[str, Command] = {"all": [], "one": ["taskset", "-c", "0"]}
    for cores, prefix in prefixes.items():
        packed_seconds, plain_seconds = (analyse(dump, runs, prefix=prefix).seconds for dump in (packed, plain))
        rows.append([cores, *(f"{seconds:.2f}" for seconds in (packed_seconds, plain_seconds,
                                                               packed_seconds - plain_seconds))])
    print_table([f"{packed.name}, cores", "main job, seconds", "without gzip", "unpacking"], rows)
    packed.unlink()


def print_questions(seconds_by_shape: dict[str, dict[str, float]]) -> None:
    """The large shapes also show each command's time as a part of the main job's."""
    def text(shape: str, name: str) -> str:
        seconds = seconds_by_shape[shape]
        if name not in seconds:
            return ""
        millis, times = seconds[name] * 1000, seconds["main job"] / seconds[name]
        time_text = f"{millis:.{int(millis < 10)}f}"
        if shape not in LARGE_SHAPES or name == "main job" or name.startswith("page"):
            return time_text
        return f"{time_text} (1/{times:.{int(times < 10)}f})"

    names = dict.fromkeys(name for seconds in seconds_by_shape.values() for name in seconds)
    print_table(["ms", *seconds_by_shape],
                [[name, *(text(shape, name) for shape in seconds_by_shape)] for name in names])


def visualvm_command(limit_seconds: int) -> str:
    """The library keeps an index beside the dump, which would spare it the work next time."""
    measure([JDK / "bin/javac", "-cp", VISUALVM, "-d", CLASSES, WORKLOADS / "BiggestObjects.java"])
    java = shlex.join([str(JAVA), "-cp", f"{VISUALVM}:{CLASSES}", "BiggestObjects"])
    return (f"timeout {limit_seconds} {java} {{}}; status=$?; rm -rf {{}}.hwcache; "
            "[ $status = 124 ] && echo timed out || exit $status")


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench analyzer", description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=list(SHAPES), default=list(LARGE_SHAPES))
    parser.add_argument("--other-shapes", dest="shapes", action="store_const", const=list(OTHER_SHAPES),
                        help="all the small and unusual ones")
    parser.add_argument("--scale", type=float, default=1, help="10 makes map and graph dumps of 10 GB")
    parser.add_argument("--max-memory", metavar="SIZE", help="passed to cjmat's main job")
    parser.add_argument("--main-job-only", action="store_true")
    parser.add_argument("--gzip", action="store_true", help="also time the main job on a compressed dump")
    parser.add_argument("--export", action="store_true", help="also time export, which takes minutes for each GB")
    parser.add_argument("--peer", action="append", default=[], metavar="COMMAND", help="with {} for the dump")
    parser.add_argument("--visualvm-seconds", type=int, default=150, help="its time limit; 0 leaves it out")
    parser.add_argument("--runs", type=int, default=3)
    return parser.parse_args(arguments)


def main(arguments: list[str]) -> None:
    settings = parse_arguments(arguments)
    measure([JDK / "bin/javac", "-d", CLASSES, WORKLOADS / "HeapShapes.java"])
    peers = {Path(command.split()[0]).name: command for command in settings.peer}
    if settings.visualvm_seconds:
        peers["VisualVM's library"] = visualvm_command(settings.visualvm_seconds)
    seconds_by_shape = {}
    for shape in settings.shapes:
        dump, write_seconds = make_dump(shape, settings.scale)
        ours = analyse(dump, settings.runs, *(["--max-memory", settings.max_memory] if settings.max_memory else []))
        if shape in LARGE_SHAPES or peers:
            time_peers(dump, ours, write_seconds, peers)
        seconds_by_shape[shape] = {"main job": ours.seconds}
        if not settings.main_job_only:
            subject = subject_of(dump, shape)
            seconds_by_shape[shape] |= (time_commands(subject, settings.runs) | time_pages(subject, settings.runs)
                                        | time_copies(subject, ["redact", "export"] if settings.export else ["redact"]))
        if settings.gzip:
            time_gzip(shape, settings.scale, dump, settings.runs)
        dump.unlink()
        shutil.rmtree(folder_of(dump))
    print_questions(seconds_by_shape)
