"""What the command lines of the tools share: argument types, common options, error handling."""

import argparse
import importlib.util
import math
import shlex
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from .errors import InputError

Item = TypeVar("Item")
Action = Callable[[argparse.Namespace], int]


def positive_integer(text: str) -> int:
    if not text.strip().isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def positive_number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above zero")
    return number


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
        words = [text] if Path(text).is_file() else shlex.split(text)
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
        f"{{ranks}} is missing (default, for several ranks only: {' '.join(default)})",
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
    arguments = parser.parse_args(words[:split])
    arguments.flags = list(words[split + 1 :])
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a running job ends too
    try:
        return int(arguments.action(arguments))
    except (InputError, OSError) as error:
        print(f"{parser.prog}: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
