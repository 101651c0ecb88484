"""Drives cjdb and jdb through pipes, for the debugger's suites."""
import os
import re
import select
import signal
import subprocess
import time
from pathlib import Path

from harness import BIN, JDK, WORK, Command, measure

SOURCES = Path(__file__).parent / "workloads/debugger"
CLASSES = WORK / "debugger"
CJVM = BIN / "cjvm"
PROMPT = r"\(cjdb\) $"
PATIENCE_SECONDS = 15.0


class Session:
    """A debugger that reads its commands from a pipe."""

    def __init__(self, command: Command) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT, cwd=WORK, process_group=0)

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
            left = deadline - time.perf_counter()
            if left < 0 or not select.select([self.process.stdout], [], [], left)[0]:
                os.killpg(self.process.pid, signal.SIGKILL)
                raise TimeoutError(f"no {until} after {line}: {output[-500:].decode()}")
            if not (more := os.read(self.process.stdout.fileno(), 1 << 20)):
                raise SystemExit(f"the debugger ended after {line}: {output.decode()}")
            output += more
        return output.decode()

    def seconds(self, line: str, until: str = PROMPT) -> float:
        start = time.perf_counter()
        self.ask(line, until)
        return time.perf_counter() - start


def compile_workloads() -> None:
    measure([JDK / "bin/javac", "-g", "-d", CLASSES, *SOURCES.glob("*.java")])


def cjdb(vm: Path, commands: list[str], *program: str) -> Session:
    options = [word for command in commands for word in ("-ex", command)]
    session = Session([BIN / "cjdb", "-q", "-nx", "--java", vm, *options, "-cp", CLASSES, *program])
    session.ask("")
    return session
