"""Whole runs of real programs while they are recorded, beside the plain interpreter. Arguments name the programs."""
import socket
import struct
import threading

from bench_vm import CLASSES, WORKLOADS, programs
from harness import BIN, JDK, Command, compare, geometric_mean, measure, print_table

HANDSHAKE = b"JDWP-Handshake"
START_RECORDING = struct.pack(">IIBBBq", 19, 1, 0, 129, 1, 0)
RESUME = struct.pack(">IIBBB", 11, 2, 0, 1, 9)


def record_every_vm(listener: socket.socket) -> None:
    """The least of debuggers."""
    while True:
        connection, _ = listener.accept()
        with connection:
            connection.sendall(HANDSHAKE + START_RECORDING + RESUME)
            while connection.recv(4096):
                continue


def main(arguments: list[str]) -> None:
    measure([JDK / "bin/javac", "-d", CLASSES, *WORKLOADS.glob("*.java")])
    listener = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=record_every_vm, args=[listener], daemon=True).start()
    agent = f"-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:{listener.getsockname()[1]}"
    rows, ratios = [], []
    for program in programs(JDK):
        if arguments and program.name.lower() not in map(str.lower, arguments):
            continue
        words = program.arguments(program.short)
        commands: list[Command] = [[BIN / "cjvm", option, *words] for option in ("-Xint", agent)]
        plain, recorded = compare(commands)
        if plain.output != recorded.output:
            raise SystemExit(f"{program.name}: the outputs differ")
        ratios.append(recorded.seconds / plain.seconds)
        rows.append([program.name, f"{plain.seconds:.2f} s", f"{recorded.seconds:.2f} s", f"{ratios[-1]:.2f}x"])
    rows.append(["Geometric mean", "", "", f"{geometric_mean(ratios):.2f}x"])
    print_table(["Program", "Interpreter", "Recording", "Ratio"], rows)
