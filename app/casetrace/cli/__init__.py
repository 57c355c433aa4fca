"""The `casetrace` command. Each command imports what it needs, so that `--help` is quick."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer
from pydantic import ValidationError

from casetrace import __version__
from casetrace.briefings import CASES_LISTED, MOST_DAYS, MOST_LISTED
from casetrace.core.errors import CasetraceError, Invalid, SetupError
from casetrace.core.schemas import describe_errors
from casetrace.core.settings import Settings
from casetrace.core.times import DEFAULT_TIMEZONE
from casetrace.jobs.launcher import Launcher

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
key_commands = typer.Typer(no_args_is_help=True, help="Create, list and revoke API keys.")
app.add_typer(key_commands, name="keys")

_File = Annotated[Path, typer.Argument(metavar="FILE", help="CSV, Excel, JSON or plain text.")]
_Granularity = Annotated[float, typer.Option(help="0 for broad cases, 1 for narrow.")]
_Device = Annotated[str, typer.Option(help="auto, cpu or cuda.")]
_Encoding = Annotated[str | None, typer.Option(help="Left out, it is found.")]
_Sheet = Annotated[str | None, typer.Option(help="A workbook's sheet: name or number.")]
_Columns = Annotated[
    str | None,
    typer.Option(metavar="FIELD=COLUMN,…", help="Such as text=body,id=bid, or the same as JSON."),
]


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"casetrace {__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Sorts Chinese and English news and posts into cases, one real incident each."""


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Beyond loopback needs a key.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    demo: Annotated[
        bool,
        typer.Option("--demo", help="Add a demo corpus, cluster it and train a matcher on it."),
    ] = False,
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Serve the API only.")] = False,
) -> None:
    """Migrate the database, then serve the API with a worker."""
    with _errors_as_messages():
        settings = _read_settings()
        with nullcontext() if no_worker else _cpu_launcher(settings) as launcher:
            from casetrace.cli import processes

            processes.serve(settings, host, port, launcher, demo=demo)


@app.command()
def worker() -> None:
    """Run a worker alone, on the same database and data folder as the API."""
    with _errors_as_messages():
        settings = _read_settings()
        with _cpu_launcher(settings) as launcher:
            from casetrace.cli import processes

            processes.work(settings, launcher)


@app.command()
def migrate() -> None:
    """Bring the database up to date. `serve` and `worker` also do this when they start."""
    from casetrace.db.migration import open_migrated

    with _errors_as_messages():
        open_migrated(_read_settings())
    typer.echo("The database is up to date.")


@app.command()
def backup(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="New, or empty.")],
) -> None:
    """Copy the database and the saved models into a folder. The service can keep running."""
    from casetrace.workflows import backups

    with _errors_as_messages():
        backups.back_up(_read_settings(), folder)
    typer.echo(f"The backup is in {folder}.")


@app.command()
def restore(folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A backup.")]) -> None:
    """Bring a backup back, where there is no database yet or an empty one."""
    from casetrace.workflows import backups

    with _errors_as_messages():
        backups.restore(_read_settings(), folder)
    typer.echo("The backup is restored.")


@key_commands.command("create")
def create_key(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Shown in logs and corrections.")],
    read_only: Annotated[bool, typer.Option("--read-only", help="It can store nothing.")] = False,
    corpus: Annotated[
        list[str] | None, typer.Option(help="Limit it to this corpus. Repeat it for several.")
    ] = None,
) -> None:
    """Print a new key, this once. From now on the service needs a key."""
    from casetrace.cli import keys

    with _errors_as_messages():
        typer.echo(keys.create(_read_settings(), name, corpus, read_only=read_only))


@key_commands.command("list")
def list_keys() -> None:
    """Show each key's name and rights, but not the key."""
    from casetrace.cli import keys

    with _errors_as_messages():
        keys.print_all(_read_settings())


@key_commands.command("revoke")
def revoke_key(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """End a key for good. The service stays locked, even if it was the last."""
    from casetrace.cli import keys

    with _errors_as_messages():
        keys.revoke(_read_settings(), name)
    typer.echo(f"Key {name!r} is revoked.")


@app.command()
def cluster(
    file: _File,
    method: str = "fusion",
    preset: str = "default",
    n_clusters: Annotated[int | None, typer.Option(help="Left out, it is found.")] = None,
    granularity: _Granularity = 0.5,
    seed: int = 0,
    device: _Device = "auto",
    output: Annotated[
        Path | None,
        typer.Option(metavar="OUT", help="Write the result here: .jsonl, .csv or .xlsx."),
    ] = None,
    matcher: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="A saved matcher, for the method stcsmm.")
    ] = None,
    encoding: _Encoding = None,
    sheet: _Sheet = None,
    columns: _Columns = None,
) -> None:
    """Cluster a file, with no server or database."""
    from casetrace.cli.clustering import cluster_file
    from casetrace.files import ReadOptions
    from casetrace.runs.methods import build_clusterer

    with _errors_as_messages():
        clusterer = build_clusterer(
            method,
            preset=preset,
            n_clusters=n_clusters,
            granularity=granularity,
            seed=seed,
            device=device,
            params={"matcher": str(matcher)} if matcher else None,
        )
        options = ReadOptions(encoding=encoding, sheet=sheet, columns=_parse_columns(columns))
        cluster_file(_read_settings(), file, options, clusterer, output)


@app.command("briefing")
def write_briefing(
    file: _File,
    date: Annotated[
        str | None, typer.Option(help="Its last day. Left out, that of the newest report.")
    ] = None,
    days: Annotated[int, typer.Option(min=1, max=MOST_DAYS)] = 1,
    region: Annotated[str, typer.Option(help="Only the cases of this place.")] = "",
    limit: Annotated[
        int, typer.Option(min=1, max=MOST_LISTED, help="The most cases in each section.")
    ] = CASES_LISTED,
    output: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write it here: .docx, .md or .json.")
    ] = None,
    page_format: Annotated[
        Literal["json", "md", "docx"] | None,
        typer.Option("--format", help="Left out, that of OUT, or else md."),
    ] = None,
    language: Annotated[
        Literal["zh", "en"] | None, typer.Option(help="Left out, that of the reports.")
    ] = None,
    timezone: Annotated[str, typer.Option(help="Where days begin and end.")] = DEFAULT_TIMEZONE,
    method: str = "fusion",
    granularity: _Granularity = 0.5,
    seed: int = 0,
    device: _Device = "auto",
    encoding: _Encoding = None,
    sheet: _Sheet = None,
    columns: _Columns = None,
) -> None:
    """Write a day's briefing from a file, with no server."""
    from casetrace.briefings.composing import BriefingRequest
    from casetrace.cli.briefing import brief_file
    from casetrace.files import ReadOptions
    from casetrace.runs.methods import build_clusterer

    with _errors_as_messages():
        brief_file(
            _read_settings(),
            file,
            ReadOptions(encoding=encoding, sheet=sheet, columns=_parse_columns(columns)),
            build_clusterer(method, granularity=granularity, seed=seed, device=device),
            BriefingRequest(date, days, region, [], limit),
            timezone=timezone,
            page_format=page_format,
            language=language,
            output=output,
        )


def _parse_columns(text: str | None) -> dict[str, str | int | None]:
    if not text:
        return {}
    try:
        if text.lstrip().startswith("{"):
            return dict(json.loads(text))
        choices = (choice.split("=", 1) for choice in text.replace("，", ",").split(","))
        return {field.strip(): column.strip() for field, column in choices}
    except ValueError:
        detail = """Write --columns like text=body,id=bid or '{"text": "body", "id": "bid"}'."""
        raise Invalid("invalid_columns", detail) from None


def _read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        variable = f"CASETRACE_{str(first['loc'][0]).upper()}"
        raise SetupError(describe_errors([first | {"loc": (variable,)}])) from None


def _cpu_launcher(settings: Settings) -> closing[Launcher]:
    """Started before the service is imported, so that another core loads PyTorch meanwhile."""
    launcher = Launcher("casetrace.workflows.tasks", warm=settings.preload_training)
    launcher.get_ready()
    return closing(launcher)


@contextmanager
def _errors_as_messages() -> Iterator[None]:
    try:
        yield
    except CasetraceError as error:
        typer.echo(f"Error: {error.detail}", err=True)
        raise typer.Exit(1) from None
