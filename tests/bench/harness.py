"""What the suites share: where the programs are, timing a command, and printing a table."""
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build/release/bin"
WORK = Path(os.environ.get("CJ_BENCH_DIR", ROOT / "build/bench"))
JDK = Path(os.environ.get("JAVA_HOME") or Path(shutil.which("javac") or "javac").resolve().parents[1])
JAVA = JDK / "bin/java"

Command = Sequence[str | Path]


@dataclass
class Timing:
    seconds: float
    peak_mib: float
    output: str


def measure(command: Command, stdin: str = "") -> Timing:
    """Runs a command in WORK. A failure ends the benchmark."""
    WORK.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile("w+") as source, tempfile.TemporaryFile("w+", errors="replace") as out:
        source.write(stdin)
        source.seek(0)
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=source, stdout=out, stderr=out, cwd=WORK)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        output = out.read()
    if child.returncode:
        raise SystemExit(f"status {child.returncode} from {' '.join(map(str, command))}:\n{output}")
    return Timing(seconds, usage.ru_maxrss / 1024, output)


def compare(commands: Sequence[Command], runs: int = 3) -> list[Timing]:
    """The median run of each command. The commands take turns, so that noise hits them alike."""
    rounds = [[measure(command) for command in commands] for _ in range(runs)]
    by_command = [[timings[i] for timings in rounds] for i in range(len(commands))]
    return [sorted(timings, key=lambda timing: timing.seconds)[runs // 2] for timings in by_command]


def geometric_mean(ratios: Sequence[float]) -> float:
    return statistics.geometric_mean(ratios)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints Markdown, ready for docs/performance.md."""
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    for row in [header, ["-" * width for width in widths], *rows]:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")
    print(flush=True)
