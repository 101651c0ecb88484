"""Runs benchmark suites. Each bench_NAME.py in this folder has a main(arguments)."""
import importlib
import sys
from pathlib import Path


def main(arguments: list[str]) -> int:
    suites = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if arguments and arguments[0] not in suites:
        print(f"usage: ./dev bench [{' | '.join(suites)}] [the suite's options]", file=sys.stderr)
        return 2
    for suite in arguments[:1] or suites:
        print(f"\n## {suite}\n", flush=True)
        importlib.import_module(f"bench_{suite}").main(arguments[1:])
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
