"""Typer command classes that refuse a repeated option, where Typer would keep the last value."""

from collections import Counter
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup


def _check_repeated_options(
    command: TyperCommand | TyperGroup, context: Any, arguments: list[str]
) -> None:
    """Exit with status 2 and one line if `arguments` repeat an option that takes one value."""
    _, _, parameters = command.make_parser(context).parse_args(list(arguments))
    for parameter, count in Counter(parameters).items():
        if count > 1 and not parameter.multiple:
            name = max(parameter.opts, key=len)
            typer.echo(f"{name} is given {count} times. Give it once.", err=True)
            raise typer.Exit(2)


class StrictCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _check_repeated_options(self, ctx, args)
        return super().parse_args(ctx, args)


class StrictGroup(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _check_repeated_options(self, ctx, args)
        return super().parse_args(ctx, args)
