import argparse
import importlib
import os
import pkgutil
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Bench
from tests.support.stack import Stack


def main() -> None:
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = {name: importlib.import_module(f"benchmarks.{name}") for name in found if name != "__main__"}
    known = [name for name, module in modules.items() if hasattr(module, "rows")]
    parser = argparse.ArgumentParser(description="TEST_POSTGRES_URL adds a run on PostgreSQL and Redis.")
    parser.add_argument("names", nargs="*", help=f"of: {', '.join(known)}")
    parser.add_argument("--quick", action="store_true", help="small sizes, only to see that it runs")
    parser.add_argument("--peer", type=Path, help="the Python of an environment that has mnemosyne-os")
    options = parser.parse_args()

    servers: dict[str, str | None] = {"SQLite": None}
    if server := os.environ.get("TEST_POSTGRES_URL"):
        servers["PostgreSQL"] = server
    print("| Work | Database | Ours | Beside | Ratio | Target |\n|---|---|---|---|---|---|", flush=True)
    for name in options.names or known:
        for database, server in servers.items():
            # A product of its own, so that no benchmark runs beside another's indexing.
            with tempfile.TemporaryDirectory() as folder, Stack(folder, server=server) as stack:
                for row in modules[name].rows(Bench(stack.start(), options.quick, options.peer)):
                    ratio = "" if row.ratio is None else f"{row.ratio:.2f}×"
                    print(f"| {row.work} | {database} | {row.ours} | {row.beside} | {ratio} | {row.target} |")
                    sys.stdout.flush()


main()
