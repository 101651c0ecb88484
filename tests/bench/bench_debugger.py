"""cjdb beside jdb and JDI on HotSpot, and what it adds on cjvm. Arguments name the parts to run."""
import re
import statistics
import time
from pathlib import Path
from typing import Callable

from debugger_session import CJVM, CLASSES, SOURCES, Session, cjdb, compile_workloads
from harness import JAVA, JDK, measure, print_table


def jdb_stopped_at(line: int, *program: str) -> Session:
    session = Session([JDK / "bin/jdb", "-classpath", CLASSES, *program])
    session.ask(f"stop at Debuggee:{line}", "Deferring")
    session.ask("run", r"Breakpoint hit[^$]*main\[1\] $")
    return session


def line_of(comment: str) -> int:
    lines = (SOURCES / "Debuggee.java").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith("// " + comment))


def took_seconds(output: str) -> float:
    return int(re.findall(r"took (\d+) ns", output)[0]) / 1e9


def call_seconds(vm: Path, rounds: int, *options: str) -> float:
    return took_seconds(measure([vm, *options, "-cp", CLASSES, "Debuggee", "call", str(rounds)]).output)


def jdb_ratio(line: int, command: str, rounds: int, alone: float) -> str:
    """jdb gets a twentieth of the work, as all of it would take minutes."""
    with jdb_stopped_at(line, "Debuggee", "call", str(rounds // 20)) as session:
        session.ask(f"clear Debuggee:{line}", "Removed")
        return f"{20 * session.seconds(command, 'Step completed') / alone:.0f}x"


def stepping() -> None:
    rows = []
    for name, vm in ("HotSpot", JAVA), ("cjvm", CJVM):
        rounds = int(50e6 / call_seconds(vm, int(50e6)))
        alone = statistics.median(call_seconds(vm, rounds) for _ in range(3))
        for command, theirs, comment in ("next", "next", "before work"), ("finish", "step up", "in work"):
            times = []
            for _ in range(3):
                setup = [f"tbreak Debuggee:{line_of(comment)}", "run"]
                with cjdb(vm, setup, "Debuggee", "call", str(rounds)) as session:
                    times.append(session.seconds(command))
            peer = jdb_ratio(line_of(comment), theirs, rounds, alone) if vm == JAVA else ""
            rows.append([f"{command} on {name}", f"{alone:.2f}", f"{statistics.median(times) / alone:.2f}x", peer])
    print_table(["Over a call", "Its own time, s", "cjdb", "jdb"], rows)


def launching() -> None:
    def seconds(start_session: Callable[[], Session]) -> float:
        start = time.perf_counter()
        with start_session():
            return time.perf_counter() - start

    line, program = line_of("before work"), ("Debuggee", "call", "1")
    starters: dict[str, Callable[[], Session]] = {
        "jdb on HotSpot": lambda: jdb_stopped_at(line, *program),
        "cjdb on HotSpot": lambda: cjdb(JAVA, [f"break Debuggee.java:{line}", "run"], *program),
        "cjdb on cjvm": lambda: cjdb(CJVM, [f"break Debuggee.java:{line}", "run"], *program),
    }
    rounds = [[seconds(starter) for starter in starters.values()] for _ in range(7)]
    medians = [statistics.median(times) for times in zip(*rounds)]
    print_table(["Launch to first breakpoint", "ms", "Speed-up"],
                [[name, f"{median * 1e3:.0f}", f"{medians[0] / median:.1f}x"]
                 for name, median in zip(starters, medians)])


def maps() -> None:
    walks = measure([JAVA, "-cp", CLASSES, "MapWalker", "1000"]).output
    medians = {"JDI on HotSpot": statistics.median(int(nanos) / 1e9 for nanos in re.findall(r"(\d+) ns", walks))}
    for name, vm in ("HotSpot", JAVA), ("cjvm", CJVM):
        with cjdb(vm, ["break Debuggee.stop", "set print elements unlimited"], "Debuggee", "maps", "1000") as session:
            times = []
            for resume in ["run"] + 4 * ["continue"]:
                session.ask(resume)
                times.append(session.seconds("print map"))
            medians[f"cjdb on {name}"] = statistics.median(times)
    print_table(["Reading a 1,000-entry map", "ms", "Speed-up"],
                [[name, f"{median * 1e3:.1f}", f"{medians['JDI on HotSpot'] / median:.1f}x"]
                 for name, median in medians.items()])


def conditions() -> None:
    rows = []
    for name, vm, rounds in ("HotSpot", JAVA, 5_000), ("cjvm", CJVM, 30_000_000):
        for condition in "i < 0", "i > 0 && state == 7 && map != null":
            setup = [f"break Debuggee:{line_of('in loop')} if {condition}"]
            with cjdb(vm, setup, "Debuggee", "call", str(rounds)) as session:
                rows.append([name, condition, f"{rounds / took_seconds(session.ask('run')):,.0f}"])
    print_table(["VM", "False condition", "Per second"], rows)


def recording() -> None:
    rounds = 20_000_000
    plain = call_seconds(CJVM, rounds, "-Xint")
    with cjdb(CJVM, ["start", "record"], "Debuggee", "call", str(rounds)) as session:
        recorded = took_seconds(session.ask("continue"))
    print_table(["Interpreter, s", "Recording, s", "Ratio"],
                [[f"{plain:.2f}", f"{recorded:.2f}", f"{recorded / plain:.2f}x"]])


PARTS = {part.__name__: part for part in (stepping, launching, maps, conditions, recording)}


def main(arguments: list[str]) -> None:
    if not set(arguments) <= set(PARTS):
        raise SystemExit(f"The debugger suite's parts are: {' '.join(PARTS)}")
    compile_workloads()
    for name in arguments or PARTS:
        PARTS[name]()
