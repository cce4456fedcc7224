"""What the names in a query stand for, besides the loaded tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from llmcalc.core.definitions import Definitions
from llmcalc.tables.cells import Cell


@dataclass(frozen=True)
class Bindings:
    values: Mapping[str, Cell] = field(default_factory=dict)  # of each `$name`
    results: Mapping[str, str] = field(default_factory=dict)  # `FROM totals` may mean r3
    definitions: Definitions = field(default_factory=Definitions)
