"""Whole runs of real programs and of Hello World, on cjvm beside HotSpot. Outputs must agree."""
import argparse
import hashlib
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from harness import BIN, JDK, WORK, Command, compare, geometric_mean, measure, print_table

WORKLOADS = Path(__file__).parent / "workloads"
CLASSES = WORK / "vm-classes"
JARS = Path("/usr/share/java")


@dataclass
class Program:
    """`arguments` gives the java command line for a size: a short one for interpreters, a long one otherwise."""
    name: str
    arguments: Callable[[str], list[str]]
    short: str
    long: str


def class_path(*jars: str) -> list[str]:
    return ["-cp", ":".join([str(CLASSES), *(str(JARS / jar) for jar in jars)])]


def javac_arguments(module: str, jdk: Path) -> list[str]:
    sources = WORK / "sources" / jdk.name
    if not (sources / module).exists():
        with zipfile.ZipFile(jdk / "lib/src.zip") as archive:
            archive.extractall(sources, [name for name in archive.namelist() if name.startswith(module + "/")])
    files = sorted(str(path) for path in (sources / module).rglob("*.java") if path.stem != "module-info")
    return ["-m", "jdk.compiler/com.sun.tools.javac.Main", "-nowarn", "-proc:none",
            "-d", str(WORK / "javac-out" / jdk.name / module), "--patch-module", f"{module}={sources / module}", *files]


def programs(jdk: Path) -> list[Program]:
    def script(name: str, jars: list[str], main: str, file: str, short: str, long: str) -> Program:
        return Program(name, lambda size: [*class_path(*jars), *main.split(), str(WORKLOADS / file), size], short, long)

    return [
        Program("javac", lambda module: javac_arguments(module, jdk), "java.logging", "jdk.compiler"),
        Program("H2", lambda size: [*class_path("h2.jar"), "Database", size], "10000", "150000"),
        Program("Xalan", lambda size: [*class_path(), "Stylesheet", size], "4", "100"),
        script("Rhino", ["js.jar"], "org.mozilla.javascript.tools.shell.Main", "words.rhino", "10", "300"),
        script("Clojure", ["clojure.jar"], "clojure.main", "words.clj", "10", "300"),
        script("Groovy", ["groovy-all.jar"], "groovy.ui.GroovyMain", "words.groovy", "10", "300"),
        script("Jython", ["jython.jar"], "-Dpython.home=/usr/share/jython -Dpython.cachedir.skip=true "
               "org.python.util.jython", "words.jython", "3", "100"),
    ]


def checked_output(command: Command) -> str:
    """What a run prints, and the class files that it writes."""
    out = WORK / "javac-out"
    shutil.rmtree(out, ignore_errors=True)
    printed = measure(command).output.splitlines()[-1:]
    written = [hashlib.sha256(path.read_bytes()).hexdigest() for path in sorted(out.rglob("*.class"))]
    return " ".join(printed + written)


def time_programs(settings: argparse.Namespace, cjvm: Command, hotspot: Command, interpreted: bool) -> None:
    rows, ratios = [], []
    for program in programs(settings.jdk):
        if settings.only and program.name.lower() not in settings.only:
            continue
        arguments = ["-Xint", *program.arguments(program.short)] if interpreted else program.arguments(program.long)
        commands = [[*cjvm, *arguments], [*hotspot, *arguments]]
        if settings.print:
            print(*commands[0])
            continue
        if not settings.unchecked and checked_output(commands[0]) != checked_output(commands[1]):
            raise SystemExit(f"{program.name}: the outputs differ")
        ours, theirs = compare(commands, settings.runs)
        ratios.append(theirs.seconds / ours.seconds)
        rows.append([program.name, f"{ours.seconds:.2f} s", f"{theirs.seconds:.2f} s", f"{ratios[-1]:.2f}x",
                     f"{ours.peak_mib:.0f} / {theirs.peak_mib:.0f} MiB"])
    if ratios:
        rows.append(["Geometric mean", "", "", f"{geometric_mean(ratios):.2f}x", ""])
        print_table(["-Xint" if interpreted else "Whole run", "cjvm", "HotSpot", "Speed-up", "Peak memory"], rows)


def time_hello(cjvm: Command, hotspot: Command) -> None:
    commands = [[*vm, *class_path(), "Hello"] for vm in (cjvm, hotspot)]
    ours, theirs = compare(commands, runs=31)
    # A child's peak starts from its parent's, and Python is larger than cjvm.
    for timing, command in zip((ours, theirs), commands):
        timing.peak_mib = int(measure(["time", "-f", "%M", *command]).output.split()[-1]) / 1024
    print_table(["Hello World", "cjvm", "HotSpot", "Ratio"], [
        ["Time", f"{ours.seconds * 1e3:.1f} ms", f"{theirs.seconds * 1e3:.1f} ms",
         f"{theirs.seconds / ours.seconds:.2f}x"],
        ["Peak memory", f"{ours.peak_mib:.1f} MiB", f"{theirs.peak_mib:.1f} MiB",
         f"{theirs.peak_mib / ours.peak_mib:.2f}x"]])


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./dev bench vm", description=__doc__)
    parser.add_argument("part", nargs="?", choices=["hello", "interpreter", "programs"], help="default: all")
    parser.add_argument("--jdk", type=Path, default=JDK, help="the JDK whose library and HotSpot both runs use")
    parser.add_argument("--only", nargs="+", type=str.lower, metavar="PROGRAM")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--unchecked", action="store_true", help="leave out the run that compares outputs")
    parser.add_argument("--print", action="store_true", help="only print cjvm's command lines, for a profiler")
    settings = parser.parse_args(arguments)

    measure([JDK / "bin/javac", "-d", CLASSES, *WORKLOADS.glob("*.java")])
    cjvm: Command = ["env", f"JAVA_HOME={settings.jdk}", BIN / "cjvm"]
    hotspot: Command = ["env", settings.jdk / "bin/java"]
    if settings.part in (None, "hello"):
        time_hello(cjvm, hotspot)
    if settings.part in (None, "interpreter"):
        time_programs(settings, cjvm, hotspot, interpreted=True)
    if settings.part in (None, "programs"):
        time_programs(settings, cjvm, hotspot, interpreted=False)
