"""The `cow-nav` command. Heavy imports wait inside the commands, so that `--help` is quick."""

import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cow_nav.errors import CowNavError

if TYPE_CHECKING:
    from cow_nav.settings import Settings

app = typer.Typer(
    help="Find an object described in words.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Robot = Annotated[str, typer.Option(metavar="NAME_OR_YAML", help="A shipped robot, or your file.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change one setting.")
]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Save pictures and results here.")]
Photo = Annotated[
    str | None, typer.Option(metavar="PHOTO", help="A photo of the thing, alone or with words.")
]
Json = Annotated[bool, typer.Option("--json", help="Answer with one line of JSON a target.")]


@app.command()
def search(
    text: Annotated[str, typer.Argument(help='What to find, such as "mug under the bed".')] = "",
    image: Photo = None,
    robot: Robot = "sim",
    home: Annotated[int, typer.Option(metavar="SEED", min=0, help="The simulated home.")] = 0,
    out: Out = None,
    as_json: Json = False,
    overrides: Overrides = None,
    stay: Annotated[bool, typer.Option("--stay", help="Wait for more targets afterwards.")] = False,
    rviz: Annotated[bool, typer.Option("--rviz", help="Show the search in RViz.")] = False,
) -> None:
    """Send the robot to find it. Exits 0 if found, 1 if not, 2 on an error, 3 if inferred."""
    with _one_message([text] if as_json else []):
        from cow_nav.ros.run import run_search

        settings = _settings(robot, overrides, image)
        text = _words(text, settings)
        raise typer.Exit(run_search(text, settings, robot, home, out, as_json, stay, rviz))


@app.command()
def locate(
    bag: Annotated[
        Path, typer.Argument(help="A ROS 2 bag: its folder, or one .mcap or .db3 file.")
    ],
    texts: Annotated[
        list[str] | None, typer.Argument(metavar="TEXT...", help="The things to find.")
    ] = None,
    image: Photo = None,
    out: Out = None,
    as_json: Json = False,
    overrides: Overrides = None,
) -> None:
    """Say where each thing is in a recorded bag. Needs no ROS."""
    first, *others = texts = texts or [""]
    with _one_message(texts if as_json else []):
        from cow_nav.locate import run_locate

        settings = _settings(None, overrides, image)
        run_locate(bag, [_words(first, settings), *others], settings, out, as_json)


@app.command()
def doctor(robot: Robot, overrides: Overrides = None) -> None:
    """Check a live robot without moving it. Exits 1 if something needs changing."""
    with _one_message():
        from cow_nav.ros.run import run_doctor

        raise typer.Exit(run_doctor(_settings(robot, overrides)))


@app.command()
def guard(robot: Robot, overrides: Overrides = None) -> None:
    """Run the guard alone, on the robot, for a search that sets remote_guard."""
    with _one_message():
        from cow_nav.ros.run import run_guard

        run_guard(_settings(robot, overrides))


@app.command()
def prepare(
    everything: Annotated[
        bool, typer.Option("--all", help="CLIP too, for the other localizers and baselines.")
    ] = False,
) -> None:
    """Fetch and prepare the models now, so that later runs need no network."""
    with _one_message():
        from cow_nav.localization.localizer import make_localizer

        for name in ("owl", "clip-grad") if everything else ("owl",):
            make_localizer(name)


def _settings(
    robot: str | None, overrides: list[str] | None, image: str | None = None
) -> "Settings":
    from cow_nav.settings import load_settings

    for override in overrides or []:
        if "=" not in override:
            raise CowNavError(f"--set takes NAME=VALUE, not {override!r}.")
    changes = dict(override.split("=", 1) for override in overrides or [])
    return load_settings(robot, changes | ({"target_image": image} if image else {}))


def _words(text: str, settings: "Settings") -> str:
    if not settings.target_image:
        return text
    from cow_nav.localization.photo import read_photo
    from cow_nav.localization.verifier import SiglipVerifier

    photo = read_photo(settings.target_image)
    return text if text.strip() else SiglipVerifier().name(photo)


@contextmanager
def _one_message(json_targets: Sequence[str] = ()) -> Iterator[None]:
    """Ends bad input with its cause, exit code 2, and a line of JSON for each of these."""
    try:
        yield
    except typer.Exit:
        raise
    except Exception as error:  # left alone it would exit with 1, which means "not found"
        from cow_nav.display.answers import ERROR, as_json
        from cow_nav.messages import Result

        for target in json_targets:
            text = target.encode(errors="replace").decode()
            print(as_json(Result(target=text, outcome="failed", reason=str(error))))
        print(error if isinstance(error, CowNavError) else traceback.format_exc(), file=sys.stderr)
        raise typer.Exit(ERROR) from None
