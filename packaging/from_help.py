#!/usr/bin/env python3
"""usage: from_help.py man|bash PROGRAM

Prints the man page or the bash completion, made from what the program's --help says.
"""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

MAN_ENDING = r""".SH EXIT STATUS
0 on success, 1 on failure, 2 if the command line or the config file is wrong.
.SH FILES
.TP
.I /etc/weir/weir.conf
The options of weir.service.
.TP
.I /var/lib/weir
Its data folder, with the tokens in the files token and read\-token.
.TP
.I /usr/share/doc/weir/docs
The manual.
.TP
.I /usr/share/weir
Examples, JSON Schemas, and the description of the API."""

COMPLETION = """_weir() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words valued=
  case $COMP_CWORD:${COMP_WORDS[1]} in
  1:*) words='%s --help --version' ;;
%s
  *) return ;;
  esac
  # With no offers, bash completes a file's name.
  COMPREPLY=()
  if ((COMP_CWORD == 1)) || [[ $word == -* && " $valued " != *" $before "* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  fi
}
complete -o default -F _weir weir"""


@dataclass
class Option:
    flag: str
    value: str
    meaning: str


@dataclass
class Command:
    name: str
    usage: str
    summary: str
    options: list[Option]
    example: str


def ask(program: Path, *arguments: str) -> str:
    return subprocess.check_output([program, *arguments], encoding="utf-8")


def read_command(program: Path, name: str) -> Command:
    text = ask(program, name, "--help").replace("\N{HORIZONTAL ELLIPSIS}", "...")
    parts = re.fullmatch(r"Usage:\n  (.*?)\n\n(.*?)\n\nHelp Options:(.*)\nExamples?:\n(.*)", text, re.DOTALL)
    if not parts:
        sys.exit(f"cannot read the help of {name}")
    usage, summary, listing, example = parts.groups()
    options = re.findall(r"^  (?:-\w, )?(--[\w-]+)(?:=(\S+))? +(.*)", listing, re.MULTILINE)
    return Command(name, usage, summary, [Option(*option) for option in options], example.rstrip())


def roff(text: str) -> str:
    for plain, escaped in (("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("`", r"\(ga"), ("\n.", "\n\\&.")):
        text = text.replace(plain, escaped)
    return r"\&" + text.replace("\n\n", "\n.PP\n")


def man_page(version: str, summary: str, commands: list[Command]) -> str:
    lines = [
        f'.TH WEIR 1 "" "{version}"',
        ".SH NAME",
        r"weir \- " + summary.removeprefix("Weir ").rstrip("."),
    ]
    lines += [".SH SYNOPSIS", ".B weir", "COMMAND [OPTION]...", ".SH COMMANDS"]
    for command in commands:
        lines += [f".SS {roff(command.usage)}", roff(command.summary)]
        for option in command.options:
            value = rf"=\fI{roff(option.value)}\fR" if option.value else ""
            if option.flag != "--help":
                lines += [".TP", rf"\fB{roff(option.flag)}\fR{value}", roff(option.meaning)]
        lines += [".PP", "Example:", ".PP", ".EX", roff(command.example), ".EE"]
    return "\n".join([*lines, MAN_ENDING])


def completion(commands: list[Command]) -> str:
    cases = []
    for command in commands:
        flags = " ".join(option.flag for option in command.options)
        valued = " ".join(option.flag for option in command.options if option.value)
        cases.append(f"  *:{command.name}) words='{flags}' valued='{valued}' ;;")
    return COMPLETION % (" ".join(command.name for command in commands), "\n".join(cases))


def main() -> None:
    kind, program = sys.argv[1], Path(sys.argv[2]).absolute()
    overview = ask(program, "--help")
    names = re.findall(r"^  ([a-z][a-z-]*)  +[A-Z]", overview, re.MULTILINE)
    commands = [read_command(program, name) for name in names]
    version = ask(program, "--version").strip()
    print(man_page(version, overview.splitlines()[0], commands) if kind == "man" else completion(commands))


if __name__ == "__main__":
    main()
