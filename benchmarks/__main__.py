"""`python -m benchmarks [TOPIC ...]` prints each topic's tables. Without a topic, all of them."""

import sys
from importlib import import_module

from threadpoolctl import threadpool_limits

from benchmarks.timing import markdown

# Each is a module whose `measure` yields tables.
TOPICS = [
    *("search", "leave_one_out", "wrappers", "fronts", "single", "randomisation", "pathways"),
    *(
        "reading",
        "commands",
        "report",
        "headline",
        "panels",
        "interval_coverage",
        "ratio_panels",
        "bridges",
        "saved_panels",
        "several",
        "features",
        "survival",
        "artefacts",
    ),
    "thresholds",
]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(TOPICS):
        sys.exit(f"There is no topic {unknown.pop()}. Choose from {', '.join(TOPICS)}.")
    for topic in sys.argv[1:] or TOPICS:
        module = import_module(f"benchmarks.{topic}")
        print(f"## {topic}\n\n{module.__doc__.splitlines()[0]}\n")
        with threadpool_limits(1):
            for table in module.measure():
                print(markdown(table), end="\n\n", flush=True)
