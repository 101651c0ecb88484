"""cjdb beside jdb and JDI on HotSpot, and what it adds on cjvm. Arguments name the parts to run."""
import os
import re
import select
import statistics
import subprocess
import time
from pathlib import Path
from typing import Callable

from harness import BIN, JAVA, JDK, WORK, Command, measure, print_table

SOURCES = Path(__file__).parent / "workloads/debugger"
CLASSES = WORK / "debugger"
CJVM = BIN / "cjvm"
PROMPT = r"\(cjdb\) $"
PATIENCE_SECONDS = 25.0


class Session:
    """A debugger that reads its commands from a pipe."""

    def __init__(self, command: Command) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        """The end of its input makes either debugger end its program."""
        self.process.communicate()

    def ask(self, line: str, until: str = PROMPT) -> str:
        """Returns the output up to the pattern, or raises TimeoutError."""
        assert self.process.stdin and self.process.stdout
        os.write(self.process.stdin.fileno(), line.encode() + b"\n" * bool(line))
        deadline, output = time.perf_counter() + PATIENCE_SECONDS, bytearray()
        while not re.search(until, output[-4096:].decode(errors="replace")):
            if not select.select([self.process.stdout], [], [], max(deadline - time.perf_counter(), 0))[0]:
                self.process.terminate()
                raise TimeoutError(f"no {until} after {line}: {output[-500:].decode()}")
            if not (more := os.read(self.process.stdout.fileno(), 1 << 20)):
                raise SystemExit(f"the debugger ended after {line}: {output.decode()}")
            output += more
        return output.decode()

    def seconds(self, line: str, until: str = PROMPT) -> float:
        start = time.perf_counter()
        self.ask(line, until)
        return time.perf_counter() - start


def cjdb(vm: Path, commands: list[str], *program: str) -> Session:
    options = [word for command in commands for word in ("-ex", command)]
    session = Session([BIN / "cjdb", "-q", "-nx", "--java", vm, *options, "-cp", CLASSES, *program])
    session.ask("")
    return session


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


def command_times(vm: Path, program: list[str], commands: list[str]) -> list[str]:
    times = []
    with cjdb(vm, ["break Debuggee.stop"], "-Xss16m", "-Xmx1g", "Debuggee", *program) as session:
        try:
            for command in commands:
                times.append(f"{session.seconds(command) * 1e3:.0f}")
        except TimeoutError:
            times.append(f"over {PATIENCE_SECONDS * 1e3:.0f}")
    return times + ["not reached"] * (len(commands) - len(times))


def shapes() -> None:
    cases = [("A million entries", ["maps", "1000000"], ["print map", "print map.get(\"key 5\")"]),
             ("10,000 frames", ["stack", "10000"], ["backtrace", "frame 9000", "frame 100", "finish"]),
             ("5,000 threads", ["threads", "5000"],
              ["info threads", "info deadlocks", "thread apply all backtrace", "next"])]
    rows = []
    for title, program, commands in cases:
        commands = ["run", *commands]
        columns = [command_times(vm, program, commands) for vm in (JAVA, CJVM)]
        rows += [[title, *row] for row in zip(commands, *columns)]
    print_table(["A program with", "Command", "HotSpot, ms", "cjvm, ms"], rows)


PARTS = {part.__name__: part for part in (stepping, launching, maps, conditions, recording, shapes)}


def main(arguments: list[str]) -> None:
    if not set(arguments) <= set(PARTS):
        raise SystemExit(f"The debugger suite's parts are: {' '.join(PARTS)}")
    measure([JDK / "bin/javac", "-g", "-d", CLASSES, *SOURCES.glob("*.java")])
    for name in arguments or PARTS:
        PARTS[name]()
