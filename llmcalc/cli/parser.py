"""Reading a command line whose argument may start with a minus sign."""

import re
from itertools import pairwise
from typing import Any

from typer.core import TyperCommand, TyperOption

_OPTION = re.compile(r"--([A-Za-z][\w-]*(=.*)?)?|-[ct]*([mf][\w./~:@\\-]*|[A-Za-z])?", re.DOTALL)


class Parser(TyperCommand):
    """Takes `-5+3` and `-5*cos(1)` as arguments, where Typer would see -5 and -c."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = (param for param in self.params if isinstance(param, TyperOption))
        take_values = {name for option in options if not option.is_flag for name in option.opts}
        shielded = [
            f" {arg}"
            if arg.startswith("-") and before not in take_values and not _OPTION.fullmatch(arg)
            else arg
            for before, arg in pairwise(["", *args])
        ]
        return super().parse_args(ctx, shielded)
