"""Measure one table of docs/papers.md, and print it in Markdown."""

from argparse import ArgumentParser
from pathlib import Path

from benchmarks.papers import costs, first_paper, second_paper
from benchmarks.papers.results import Run

TABLES = {
    "methods": first_paper.methods,
    "ablations": first_paper.ablations,
    "long-cases": first_paper.long_cases,
    "later-cases": first_paper.later_cases,
    "outcomes": second_paper.outcomes,
    "times": second_paper.times,
    "horizons": second_paper.horizons,
    "training": costs.training,
    "serving": costs.serving,
    "evaluating": costs.evaluating,
}

if __name__ == "__main__":
    parser = ArgumentParser(prog="python -m benchmarks.papers", description=__doc__)
    parser.add_argument("tables", nargs="+", choices=list(TABLES))
    parser.add_argument("--seeds", type=int, default=5, help="random splits, for the first paper's tables")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save each result here, and resume from it")
    arguments = parser.parse_args()
    for table in arguments.tables:
        TABLES[table](Run(arguments.seeds, arguments.keep))
