"""Each of cjdb's commands on both VMs, beside jdb where it has the same one. Arguments name the cases to run."""
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

from debugger_session import CJVM, CLASSES, PATIENCE_SECONDS, PROMPT, Session, compile_workloads
from harness import BIN, JAVA, JDK, WORK, print_table

MANY_JAR = WORK / "many.jar"
CLASS_COUNT, BREAKPOINT_COUNT = 100_000, 5_000
JDB_PROMPT = r"\[[\d,]+\] $"
JDB_STOPPED = r"(Breakpoint hit|Step completed|is .*, will be)[^$]*" + JDB_PROMPT
JDB_RESUMING = ("run", "cont", "next", "step")


@dataclass
class Case:
    title: str
    program: list[str]
    # A command of cjdb, and after " | " the same job in jdb. Those that start with "*" need cjvm.
    commands: list[str]
    class_path: str = str(CLASSES)


CASES = {
    "small": Case("A small program", ["small", "0"], [
        "backtrace | where", "info locals | locals", "print round | print round",
        "print orders | dump Shapes.orders.elementData", "print half(8) | print Shapes.half(8)",
        "set var count = 3 | set Shapes.count = 3", "whatis orders", "ptype Order | class Shapes$Order", "list",
        "disassemble", "up | up", "down | down", "info threads | threads", "thread apply all backtrace | where all",
        "info locks | threadlocks", "info deadlocks", "info classes . | classes", "complete print or",
        "complete break Sh", "next | next", "stepi | stepi", "until", "step | step", "finish | step up",
        "break Shapes.main | stop in Shapes.main", "break Shapes.java:34 | stop at Shapes:34",
        "delete 3 | clear Shapes:34", "continue | cont", "reenter", "return 1", "advance Shapes.half",
        "catch throw IOException | catch java.io.IOException", "trace Shapes.fill",
        "watch Shapes.count | watch Shapes.count", "reload Shapes", "instances Order", "info heap", "info leaks",
        "*why orders", "*retained orders", "*heap mark", "*info alloc orders", "*heap growth", "*record",
        "*next 3", "*reverse-next", "*reverse-continue", "*record stop"]),
    "array": Case("An array of 50 million", ["array", "50000000"], [
        "print array", "print array[49999999] | print Shapes.array[49999999]", "print array[25000000]@100000",
        "info leaks", "*watch array[7]"]),
    "text": Case("A string of 50 million", ["text", "50000000"], [
        "print text.length() | print Shapes.text.length()",
        "print text.equals(\"y\") | print Shapes.text.equals(\"y\")", "print text | print Shapes.text"]),
    "map": Case("A million entries", ["map", "1000000"], [
        "print map", "print tree", "print chain", "print map.get(\"key 5\") | print Shapes.map.get(\"key 5\")",
        "print map[\"key 5\"]", "print tree[777777]", "print chain[999990]", "print -elements 100000 map",
        "next | next", "instances Integer", "info leaks", "*why map"]),
    "stack": Case("10,000 frames", ["stack", "10000"], [
        "backtrace | where", "next | next", "frame 9000 | up 9000", "info args | locals", "frame 100 | down 8900",
        "finish", "frame 9000", "finish"]),
    "threads": Case("5,000 threads", ["threads", "5000"], [
        "info threads | threads", "thread apply all backtrace | where all", "info deadlocks", "info locks",
        "thread 1", "print half(8) | print Shapes.half(8)", "next | next", "continue | cont"]),
    "classes": Case("100,000 classes", ["classes", str(CLASS_COUNT)], [
        "break C077777.run | stop in many.C077777.run", "break C088888.java:8 | stop at many.C088888:8",
        "break nowhere", "complete break C09999", "print C055555.value | print many.C055555.value", "print HIGH",
        "print Nothing.here", "next | next", "step 2", "watch C044444.value | watch many.C044444.value",
        "instances Order", "info classes | classes", "reload"], f"{CLASSES}:{MANY_JAR}"),
    "breakpoints": Case("5,000 breakpoints", ["classes", str(BREAKPOINT_COUNT)], [
        "source many.cjdb | read many.jdb", "info breakpoints | clear", "next | next", "continue | cont", "run",
        "disable", "enable", "delete"], f"{CLASSES}:{MANY_JAR}"),
}


def write_inputs() -> None:
    names = [f"C{number:06}" for number in range(CLASS_COUNT)]
    template = (CLASSES / "many/C000000.class").read_bytes()
    if not MANY_JAR.exists():
        with zipfile.ZipFile(MANY_JAR, "w") as jar:
            for name in names:
                jar.writestr(f"many/{name}.class", template.replace(b"C000000", name.encode()))
    (WORK / "many.cjdb").write_text("".join(f"break {name}.java:8\n" for name in names[:BREAKPOINT_COUNT]))
    (WORK / "many.jdb").write_text("".join(f"stop at many.{name}:8\n" for name in names[:BREAKPOINT_COUNT])
                                   + "print 6 * 7\n")


def time_commands(command: list[str | Path], setup: list[tuple[str, str]], asked: list[tuple[str, str]]) -> list[str]:
    """The milliseconds to the end of the setup, then those of each line. Each has the pattern that ends its output."""
    start, times = time.perf_counter(), []
    with Session(command) as session:
        try:
            for line, until in setup:
                session.ask(line, until)
            times.append(f"{(time.perf_counter() - start) * 1e3:.0f}")
            for line, until in asked:
                times.append(f"{session.seconds(line, until) * 1e3:.1f}" if line else "")
        except TimeoutError:
            times.append(f"over {PATIENCE_SECONDS * 1e3:.0f}")
    return times + [""] * (1 + len(asked) - len(times))


def java_arguments(case: Case) -> list[str]:
    return ["-Xss16m", "-Xmx1g", "-classpath", case.class_path, "Shapes", *case.program]


def time_cjdb(case: Case, vm: Path, lines: list[str]) -> list[str]:
    asked = [("" if line.startswith("*") and vm != CJVM else line.lstrip("*"), PROMPT) for line in lines]
    return time_commands([BIN / "cjdb", "-q", "-nx", "--java", vm, *java_arguments(case)],
                         [("", PROMPT), ("break Shapes.stop", PROMPT), ("run", PROMPT)], asked)


def time_jdb(case: Case, lines: list[str]) -> list[str]:
    asked = [(line, JDB_STOPPED if line.startswith(JDB_RESUMING) else
              "= 42" if line.startswith("read") else JDB_PROMPT) for line in lines]
    return time_commands([JDK / "bin/jdb", *java_arguments(case)],
                         [("stop in Shapes.stop", "Deferring"), ("run", JDB_STOPPED)], asked)


def run_case(case: Case) -> None:
    ours = [command.partition(" | ")[0] for command in case.commands]
    theirs = [command.partition(" | ")[2] for command in case.commands]
    names = ["launch to the breakpoint", *(f"`{line.lstrip('*')}`" for line in ours)]
    columns = [time_jdb(case, theirs), time_cjdb(case, JAVA, ours), time_cjdb(case, CJVM, ours)]
    print_table([f"{case.title}, ms", "jdb on HotSpot", "cjdb on HotSpot", "cjdb on cjvm"], list(zip(names, *columns)))


def main(arguments: list[str]) -> None:
    if not set(arguments) <= set(CASES):
        raise SystemExit(f"The cases are: {' '.join(CASES)}")
    compile_workloads()
    write_inputs()
    for name in arguments or CASES:
        run_case(CASES[name])
