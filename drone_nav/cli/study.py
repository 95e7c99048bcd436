"""`drone-nav study`."""

from pathlib import Path
from typing import Annotated

import typer

from drone_nav.cli.options import EpisodesArgument, OutputOption, PortOption

app = typer.Typer(
    description="Have people rate flights or write instructions.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

StudyArgument = Annotated[Path, typer.Argument(description="The study's directory.")]
SystemsArgument = Annotated[
    list[str], typer.Argument(metavar="[NAME=]DIR...", description="Each system's flights.")
]
ParticipantArgument = Annotated[
    str,
    typer.Argument(
        description="A pseudonym such as rater-7, a participant id, a code or a personal link."
    ),
]
EpisodesOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", description="The episodes, for directories with no tasks.jsonl."),
]
ConfigOption = Annotated[
    Path | None, typer.Option(metavar="FILE", description="The study's texts and rules, as YAML.")
]


@app.command("create")
def create_study(
    systems: SystemsArgument,
    out: OutputOption,
    episodes: EpisodesOption = None,
    config: ConfigOption = None,
) -> None:
    """Create a blinded study from directories of flights."""
    from drone_nav.api.study import create_rating_study
    from drone_nav.apps.study.creation import find_system_without
    from drone_nav.apps.study.systems import parse_system_arguments

    items = create_rating_study(parse_system_arguments(systems), out, episodes, config)
    for field in ("yaws", "heights"):
        if system := find_system_without(items, field):
            print(
                f"{system} has flights without {field}, so no flight's recorded {field} are shown."
            )
    print(f"Made a study of {len(items)} flights. Next: drone-nav study serve {out}")


@app.command("collect")
def create_collection(
    episodes: EpisodesArgument,
    out: OutputOption,
    writers_each: Annotated[
        int | None,
        typer.Option(metavar="N", ge=1, description="Writers for each route.  [default: 3]"),
    ] = None,
    routes_per_writer: Annotated[
        int | None,
        typer.Option(metavar="N", ge=1, description="The limit for one writer.  [default: 15]"),
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Create a study in which people write instructions for routes."""
    from drone_nav.api.study import create_collection_study

    route_count = create_collection_study(episodes, out, config, writers_each, routes_per_writer)
    print(f"Made a study of {route_count} routes. Next: drone-nav study serve {out}")


@app.command("serve")
def serve_study(
    study: StudyArgument,
    port: PortOption = 8001,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", description="The interface to listen on.")
    ] = "127.0.0.1",
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", description="The URL for remote participants.")
    ] = None,
) -> None:
    """Serve a study to its raters or writers."""
    from drone_nav.api import study_server
    from drone_nav.apps.study.database import Study

    database = Study(study)

    def print_links(entry_link: str, organiser_link: str) -> None:
        print(f"For {database.role}s: {entry_link}\nFor you alone: {organiser_link}", flush=True)

    study_server.serve_study(database, host, port, public_url, print_links)


@app.command("amend")
def amend_study(
    study: StudyArgument,
    config: Annotated[
        Path, typer.Option(metavar="FILE", description="The settings to change, as YAML.")
    ],
) -> None:
    """Change a study's texts or rules, even while it is served."""
    from drone_nav.apps.study.amendments import amend_config
    from drone_nav.apps.study.database import Study

    version = amend_config(Study(study), config)
    print(f"Changed {', '.join(version.changes)}. The settings are now version {version.number}.")


@app.command("add-system")
def add_systems(
    study: StudyArgument, systems: SystemsArgument, episodes: EpisodesOption = None
) -> None:
    """Add systems' flights to a study, even while it is served."""
    from drone_nav.api import study as study_api
    from drone_nav.apps.study.systems import parse_system_arguments

    items = study_api.add_systems(study, parse_system_arguments(systems), episodes)
    print(f"Added {len(items)} flights.")


@app.command("participants")
def list_participants(study: StudyArgument) -> None:
    """List a study's raters or writers."""
    from drone_nav.apps.study.database import Study
    from drone_nav.apps.study.participants import load_participants

    print(f"{'status':12} answers minutes {'code':10} participant")
    for row in load_participants(Study(study, snapshot=True)):
        print(
            f"{row.status:12} {row.answer_count:7} {row.minutes:7} {row.code or '':10} {row.label}"
        )


@app.command("exclude")
def exclude_participant(
    study: StudyArgument,
    participant: ParticipantArgument,
    reason: Annotated[
        str, typer.Option(metavar="TEXT", description="Shown in the report.")
    ] = "excluded by the organiser",
) -> None:
    """Leave a participant's answers out of the results, and reassign their items."""
    from drone_nav.apps.study import participants
    from drone_nav.apps.study.database import Study

    match = participants.find_participant(database := Study(study), participant)
    participants.exclude_participant(database, match, reason)
    print(f"Excluded {match.label}. Items returned to the pool: {match.answer_count}.")


@app.command("restore")
def restore_participant(study: StudyArgument, participant: ParticipantArgument) -> None:
    """Count an excluded participant's answers again."""
    from drone_nav.apps.study import participants
    from drone_nav.apps.study.database import Study

    match = participants.find_participant(database := Study(study), participant)
    participants.restore_participant(database, match)
    print(f"Restored {match.label}. Answers that count again: {match.answer_count}.")


@app.command("erase")
def erase_participant(
    study: StudyArgument,
    participant: ParticipantArgument,
    yes: Annotated[bool, typer.Option("--yes", description="Do not ask for confirmation.")] = False,
) -> None:
    """Permanently remove a participant's id and answers, and reassign their items."""
    from drone_nav.apps.study import participants
    from drone_nav.apps.study.database import Study

    match = participants.find_participant(database := Study(study), participant)
    if not yes:
        typer.confirm(
            f"Permanently erase {match.label} (answers: {match.answer_count})?", abort=True
        )
    participants.erase_participant(database, match)
    print(
        f"Erased {match.pseudonym}. Earlier reports, downloads and backups still hold their data."
    )


@app.command("report")
def report_ratings(
    out: OutputOption,
    study: Annotated[Path | None, typer.Argument(description="The study's directory.")] = None,
    ratings: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", description="A CSV of rater, episode, system, statement, score."
        ),
    ] = None,
    flights: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[NAME=]DIR", description="With --ratings, a system's flights. May be repeated."
        ),
    ] = None,
    episodes: EpisodesOption = None,
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", description="With --ratings, the flags and texts, as YAML."),
    ] = None,
) -> None:
    """Report on a study, or on ratings collected elsewhere."""
    from drone_nav.api import study as study_api
    from drone_nav.apps.study.report import EXCLUDED_RATINGS_FILE, REPORT_FILE
    from drone_nav.apps.study.systems import parse_system_arguments

    systems = parse_system_arguments(flights or ())
    analysis, data = study_api.report_ratings(out, study, ratings, systems, episodes, config)
    for row in analysis.scores:
        print(
            f"{row.statement:12} {row.system:20} mean {row.mean.mean:.2f}   5s "
            f"{row.top_score_rate.mean:4.0%}   of {sum(row.counts)}"
        )
    if dropped := analysis.dropped_episodes:
        print(
            f"Dropped {len(data.ratings) - analysis.rating_count} of {len(data.ratings)} ratings, "
            f"because most responses flagged these instructions: {', '.join(dropped)}"
        )
    if excluded := [rater.pseudonym for rater in data.excluded_raters]:
        print(f"Excluded {', '.join(excluded)}; their ratings are in {out / EXCLUDED_RATINGS_FILE}")
    print(f"Report: {out / REPORT_FILE}")


@app.command("export")
def export_instructions(study: StudyArgument, out: OutputOption) -> None:
    """Write the instructions collected so far as episodes."""
    from drone_nav.api import study as study_api
    from drone_nav.apps.study.collection import EXPORT_FILE
    from drone_nav.assets.stored_catalogue import LANDMARKS_FILE

    episode_count, excluded_count = study_api.export_instructions(study, out)
    print(f"Wrote {episode_count} episodes to {out / EXPORT_FILE}")
    if excluded_count:
        print(f"Left out {excluded_count} by excluded writers.")
    if (landmarks_path := out / LANDMARKS_FILE).exists():
        print(f"They have custom landmarks. Use them with: drone-nav --landmarks {landmarks_path}")
