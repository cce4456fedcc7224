"""Describes a JSON document briefly. The elements of a list are merged, so rare fields show."""

import json
from dataclasses import dataclass, field
from typing import Any

from llmcalc.tables.layout.grid import STORED_NUMBER
from llmcalc.tables.model import Outline, shorten

_LONGEST = 2400  # characters
_MOST_KEYS = 100  # an object with more is a lookup table, whose keys are data
_KINDS = {bool: "boolean", int: "number", str: "text", type(None): "null"}


@dataclass
class _Merged:
    """All the values found at one place in the document."""

    examples: dict[str, Any] = field(default_factory=dict)  # by kind
    fields: dict[str, "_Merged"] | None = None
    element: "_Merged | None" = None
    longest: int = 0

    def add(self, value: Any) -> None:
        if isinstance(value, dict):
            self.fields = self.fields or {}
            for key, inner in value.items():
                name = "*" if len(value) > _MOST_KEYS else key
                (self.fields.get(name) or self.fields.setdefault(name, _Merged())).add(inner)
        elif isinstance(value, list):
            self.element = self.element or _Merged()
            self.longest = max(self.longest, len(value))
            for inner in value:
                self.element.add(inner)
        elif isinstance(value, str) and value.startswith(STORED_NUMBER):
            self.examples.setdefault("number", value[1:])
        else:
            self.examples.setdefault(_KINDS[type(value)], value)

    def text(self, samples: bool, depth: int) -> str:
        kinds = [kind for kind in self.examples if kind != "null"]
        forms = [self._example(kind) if samples else kind for kind in kinds]
        if self.fields is not None:
            inside = (f"{_key(k)}: {v.text(samples, depth - 1)}" for k, v in self.fields.items())
            forms.append("{" + (", ".join(inside) if depth else "…") + "}")
        if self.element:
            forms.append(f"[{self.element.text(samples, depth) if self.longest else ''}]")
        return " or ".join(forms) or "null"

    def _example(self, kind: str) -> str:
        example = self.examples[kind]
        if kind == "text":
            return json.dumps(shorten(example, 24), ensure_ascii=False)
        return str(example).lower()


def outline(document: Any) -> Outline:
    merged = _Merged()
    merged.add(document)

    def fitted(*attempts: tuple[bool, int]) -> str:
        texts = (merged.text(samples, depth) for samples, depth in attempts)
        return next(
            (t for t in texts if len(t) <= _LONGEST), shorten(merged.text(False, 1), _LONGEST)
        )

    types_only = fitted(*((False, depth) for depth in (20, 8, 5, 4, 3, 2)))
    with_samples = merged.text(True, 20)
    return Outline(with_samples if len(with_samples) <= _LONGEST else types_only, types_only)


def _key(key: str) -> str:
    """As JMESPath needs it written."""
    return key if key == "*" or (key.isascii() and key.isidentifier()) else json.dumps(key)
