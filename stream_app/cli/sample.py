"""`casecast sample`"""

from typing import Annotated

import typer


def command(
    cases: Annotated[int, typer.Option(min=1, max=200_000, help="How many invoices.")] = 3_000,
    seed: Annotated[int, typer.Option(help="Each seed gives other invoices; the demo's is 0.")] = 0,
) -> None:
    """Print the simulated invoice-approval log as CSV. Its process file is models/sample.toml."""
    from stream_app.logs.sample import sample_log

    typer.echo(sample_log(cases, seed).write_csv(datetime_format="%Y-%m-%dT%H:%M:%SZ").encode(), nl=False)
