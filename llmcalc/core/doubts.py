"""A sign that a problem was set up wrongly, though every figure may be traced."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Doubt:
    kind: str  # which check raised it, such as "unused_number" (docs/checks.md)
    text: str  # one plain sentence that tells the user what to look at
    result: str | None = None  # the named result that it is about: "r2"
    advice: str = ""  # all that the model is told; it quotes cells only if samples are shared
    mendable: bool = True  # another try could remove it, unlike a flaw in the data
    clearable: bool = False  # it is only an assumption, which an agreeing second working clears
    words: str = ""  # the part of the question that is missing; another step may yet use it

    def to_dict(self) -> dict[str, str | None]:
        return {"kind": self.kind, "text": self.text, "result": self.result}
