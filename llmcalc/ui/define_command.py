"""/define: list the definitions, add one in SQL or in words, or forget one."""

from llmcalc.chat.conversation import Conversation
from llmcalc.config import paths
from llmcalc.config.definitions import is_typed_in_sql, name_of
from llmcalc.core.answer import Answer
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.text import counted
from llmcalc.ui.display import Display
from llmcalc.ui.output import Printout

_SHOWN_TABLES = 3
_EXAMPLE = "/define net = total - tax"


def define(chat: Conversation, display: Display, argument: str) -> Printout | Answer:
    first, _, rest = argument.strip().partition(" ")
    if not first or argument.strip().lower() == "list":
        return _listed(chat)
    if is_typed_in_sql(argument):
        with display.busy("checking", panels=False):
            return _stored(chat, argument)
    if first.lower() == "forget":
        if not rest.strip():
            raise LlmcalcError("Usage: /define forget NAME")
        forgotten = chat.workspace.database.glossary.forget(name_of(rest))
        return Printout(note=f"Forgot {forgotten}", fields={"name": forgotten.name})
    if not rest.strip():
        return _listed(chat, name_of(first))
    if not chat.tables:
        raise LlmcalcError(f"Load a table first, or type it in SQL: {_EXAMPLE}")
    with display.busy("working"):
        return chat.ask(f"Save this definition: {argument}")


def _stored(chat: Conversation, text: str) -> Printout:
    from llmcalc.tables import cell_text
    from llmcalc.tables.coverage import coverage, examples

    database = chat.workspace.database
    checked = database.glossary.checked(text)
    new, applied = checked.definition, checked.applied[:_SHOWN_TABLES]
    # These run first, so that one which fails on the rows is not stored.
    lines = [coverage(database, meaning, checked.needed) for meaning in applied]
    shown = examples(database, applied[0], checked.needed) if applied else None
    database.glossary.store(new)
    if applied:
        lines.insert(0, applied[0].reading)
    else:
        lines.append("No table is loaded, so its columns were not checked.")
    note = f"Defined {new.name}, for this chat and later ones."
    if checked.replaces and checked.replaces != new:
        note += f" Before, it was {checked.replaces}"
    fields = {"name": new.name, "definition": str(new), "tables": [m.table for m in applied]}
    text = "\n".join(filter(None, lines))
    if not (shown and shown.rows) or applied[0].kind == "measure":
        return Printout(text, note=note, fields=fields)
    rows = [[*map(cell_text, row)] for row in shown.rows]
    return Printout(text, shown.columns, rows, note, fields)


def _listed(chat: Conversation, name: str = "") -> Printout:
    glossary = chat.workspace.database.glossary
    known = glossary.all().needed_by(name) if name else glossary.all()
    if name and not known.named:
        raise LlmcalcError(f"{name} is not defined. A definition looks like {_EXAMPLE}")
    if not known.named:
        return Printout(f"Nothing is defined. Try: {_EXAMPLE}", fields={"definitions": []})
    applied = glossary.applied(known)
    rows = []
    for definition in known.named.values():
        meaning = str(definition).partition(" = ")[2]
        if definition.rules_file:
            meaning += f" ({definition.fault or counted(len(definition.rules), 'rule')})"
        tables = [found.table for found in applied if found.name == definition.name]
        rows.append((definition.name, meaning, ", ".join(tables)))
    fields = {"definitions": [*map(str, known.named.values())]}
    return Printout(
        "", ("name", "meaning", "tables"), rows, f"In {paths.definitions_file()}", fields
    )
