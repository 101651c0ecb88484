"""Checks that includes point one way: from a layer to itself, to an earlier one, or to a library that it may use."""
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# Each program's layers from the bottom up. Folders that share a layer may use each other.
LAYERS = {
    "analyzer": ["graph", "store", "analysis", "sql", "report", "cli"],
    "debugger": ["jdwp", "target", "expr", "control", "cli"],
    "vm": ["os", "classes heap runtime", "interp", "jit", "jdk debug service", "launcher"],
}
# What each top folder may include from the others, as prefixes of paths.
LIBRARIES = {
    "common": (),
    "heapdump": ("common/",),
    "analyzer": ("common/", "heapdump/"),
    "debugger": ("common/", "analyzer/analyzer.h"),
    "vm": ("common/", "heapdump/"),
}


def height(path: str) -> int:
    """A file directly in a program's folder stands above all of its layers."""
    top, folder = path.split("/")[:2]
    layers = LAYERS.get(top, [])
    return next((level for level, names in enumerate(layers) if folder in names.split()), len(layers))


def is_allowed(source: str, header: str) -> bool:
    top = source.split("/")[0]
    return height(header) <= height(source) if header.startswith(top + "/") else header.startswith(LIBRARIES[top])


def main() -> int:
    faults = [f"{source}: must not include {header}"
              for top in LIBRARIES
              for source in sorted(str(path.relative_to(ROOT)) for path in (ROOT / top).rglob("*.[ch]"))
              for header in re.findall(r'(?m)^#include "(.+)"', (ROOT / source).read_text())
              if not is_allowed(source, header)]
    print(*faults, sep="\n", end="\n" if faults else "")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
