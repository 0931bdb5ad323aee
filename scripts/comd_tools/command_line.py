"""What the command lines of the tools share: argument types, common options, error handling."""

import argparse
import importlib.util
import io
import math
import os
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from . import interruption
from .errors import InputError
from .reporting import progress
from .text_files import LARGEST

Item = TypeVar("Item")
Action = Callable[[argparse.Namespace], int]

LARGEST_SIZE = 1_000_000  # cells along an edge, as in CoMD itself


def positive_integer(text: str) -> int:
    if not text.strip().isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def size(text: str) -> int:
    """Cells along an edge, or a number of ranks or threads."""
    if positive_integer(text) > LARGEST_SIZE:
        raise argparse.ArgumentTypeError(f"{text} is more than {LARGEST_SIZE:,}")
    return int(text)


def positive_number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above zero")
    return min(number, LARGEST)


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text not in choices:
            raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(choices)}")
        return text

    return parse


def list_of(parse_item: Callable[[str], Item]) -> Callable[[str], list[Item]]:
    """Items between commas, each kept once."""
    return lambda text: list(dict.fromkeys(parse_item(item.strip()) for item in text.split(",")))


def command_words(text: str) -> list[str]:
    """Splits a command as a shell would, though no shell ever sees it."""
    try:
        # Path.is_file raises if the command is too long for the name of a file.
        words = [text] if os.path.isfile(text) else shlex.split(text)  # noqa: PTH113
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text!r}: {error}") from error
    if not words:
        raise argparse.ArgumentTypeError("the command is empty")
    return [str(Path(word).expanduser()) if word.startswith("~/") else word for word in words]


def output_file(text: str) -> Path:
    """Checked now, so that a slip does not show only after an hour of runs."""
    path = Path(text)
    if path.is_dir():
        raise argparse.ArgumentTypeError(f"{text} is a folder")
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {path.parent}")
    return path


def picture_file(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise argparse.ArgumentTypeError(f"{text} must end in .png, .svg or .pdf")
    if importlib.util.find_spec("matplotlib") is None:
        raise argparse.ArgumentTypeError(f"plots need matplotlib, which {sys.executable} lacks")
    return output_file(text)


def protect_inputs(inputs: Sequence[Path], outputs: Sequence[Path | None]) -> None:
    for output in outputs:
        if output and output.is_file() and any(map(output.samefile, inputs)):
            raise InputError(f"{output} is an input, which an output may not replace")


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--program",
        type=command_words,
        metavar="COMMAND",
        help="the program to run (default: the CoMD that came with this tool, else that on PATH)",
    )
    parser.add_argument(
        "--timeout",
        type=positive_number,
        default=3600,
        metavar="SECONDS",
        help="time limit of each run (default: %(default)s)",
    )
    parser.add_argument(
        "--logs",
        type=Path,
        metavar="FOLDER",
        help="where each run's output is kept (default: a new folder in ./comd-logs)",
    )


def add_launcher_option(parser: argparse.ArgumentParser, default: Sequence[str]) -> None:
    parser.add_argument(
        "--launcher",
        type=command_words,
        metavar="COMMAND",
        help="starts every run, with {ranks} and {threads} filled in; '-n {ranks}' is added where "
        f"{{ranks}} is missing (default, for several ranks only: {default[0]}, with flags "
        "that suit its MPI)",
    )


def add_reference_option(parser: argparse.ArgumentParser, alternative: str) -> None:
    parser.add_argument(
        "--no-reference",
        action="store_true",
        help=f"leave the bundled figures aside, and judge only by {alternative}",
    )


def add_report_options(parser: argparse.ArgumentParser, picture: str) -> None:
    parser.add_argument("--json", type=output_file, metavar="FILE", help="write results as JSON")
    parser.add_argument(
        "--plot", type=picture_file, metavar="FILE", help=f"draw {picture} (.png, .svg or .pdf)"
    )


def subcommands(
    parser: argparse.ArgumentParser, epilog: str
) -> Callable[[str, Action, str], argparse.ArgumentParser]:
    """Returns a function that adds a subcommand, given its name, action and purpose."""
    commands = parser.add_subparsers(dest="command", required=True)

    def add(name: str, action: Action, purpose: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=purpose, epilog=epilog)
        command.set_defaults(action=action)
        return command

    return add


def run_tool(parser: argparse.ArgumentParser, words: Sequence[str]) -> int:
    """Calls the `action` that the parser selects. The words after `--` become `flags`."""
    split = words.index("--") if "--" in words else len(words)
    interruption.catch_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a log may hold any character
    try:
        arguments = parser.parse_args(words[:split])
        arguments.flags = list(words[split + 1 :])
        status = int(arguments.action(arguments))
    except (InputError, OSError) as error:
        progress(f"{parser.prog}: error: {error}")
        status = 2
    except KeyboardInterrupt:
        status = 130
    if interruption.requested():
        progress(f"{parser.prog}: interrupted")
        return 130
    return status
