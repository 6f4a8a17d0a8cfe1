"""Measure tables of docs/papers.md and docs/evaluation.md, print them, and write them into those pages."""

from argparse import ArgumentParser

from benchmarks.papers import costs, first_paper, second_paper
from benchmarks.papers.results import Run
from benchmarks.rig.pages import fill

TABLES = {
    "aets": first_paper.aets,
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
    parser.add_argument("--resume", action="store_true", help="measure only what results.json lacks")
    arguments = parser.parse_args()
    run = Run(arguments.seeds, arguments.resume)
    for name in arguments.tables:
        markdown = TABLES[name](run)
        print(markdown, flush=True)
        fill("evaluation.md" if name == "evaluating" else "papers.md", f"papers: {name}", markdown)
