"""The records of a session file, and the fields of each.

The names here are the stored format, whatever the classes are called. `stored=attribute` is a field
whose attribute has another name. A new field needs a default, which older files then get. Any
other change needs a new VERSION, and a migration such as from_format_2.py.
"""

from dataclasses import fields
from decimal import Decimal
from functools import cache
from typing import Any, get_args

from pydantic import TypeAdapter

from llmcalc.core import results, transcript
from llmcalc.core.answer import Answer, Figure, OtherWorking
from llmcalc.core.doubts import Doubt
from llmcalc.core.records import Answered, ModelChosen, Record, Undone

VERSION = 3

_RECORDS: dict[str, type] = {
    "user": transcript.User,
    "note": transcript.Note,
    "step": transcript.Step,
    "answer": Answered,
    "undo": Undone,
    "model": ModelChosen,
}
FIELDS: dict[type, str] = {
    transcript.User: "kind text cells",
    transcript.NamedCell: "column value words table is_whole",
    transcript.Note: "kind topic text tables values file keeps attempt doubts",
    transcript.TableShape: "name columns",
    transcript.ColumnShape: "name type categories header role defined is_newest_first",
    transcript.LoadedFile: "source fingerprint tables options name settled",
    transcript.Step: "kind reply results",
    transcript.Reply: """text calls stop usage model opaque searches citations by_user written
        label""",
    transcript.ToolCall: "id name arguments",
    transcript.Citation: "url title passage",
    transcript.Usage: """requests input_tokens output_tokens cache_read_tokens cache_write_tokens
        web_searches cost_usd""",
    transcript.ToolResult: """text is_error values table chart failures doubts by_user named
        runs_steps""",
    results.ResultValue: """name text number exact unit expression variable literals inputs
        assumptions note facts kind floating percents reducer variables tables columns calculated
        stored from_web in_cents result column row labels part complete cells""",
    results.Table: """name columns rows row_count sql tables inputs texts outputs variables
        varied gaps definitions reading""",
    results.Chart: "style title labels x y texts y_name x_name others",
    results.ChartSeries: "name y texts",
    transcript.Failure: "message pointer line",
    results.NamedResult: """name action text variable parameters reads is_input states_rate document
        extracted question comment warnings expectations is_edited replaces old old_table table
        chart""",
    Doubt: "kind text result advice mendable clearable words",
    Answered: "kind answer",
    Answer: """text status model session steps figures usage error doubts verified others cleared
        is_foreign""",
    Figure: """text verdict source start end assumptions reason slips results fault disputable
        is_sampled""",
    OtherWorking: "model text final agrees steps usage error interrupted",
    Undone: "kind",
    ModelChosen: "kind model base_url",
}
_SPARSE = (results.ResultValue, results.NamedResult)  # a field with its default is left out


@cache
def attributes(cls: type) -> dict[str, str]:
    """The attribute that holds each stored field."""
    return {name.partition("=")[0]: name.rpartition("=")[2] for name in FIELDS[cls].split()}


def as_stored(value: object) -> Any:
    """One level of a record, for `json.dumps`."""
    if isinstance(value, Decimal):
        return str(value)
    cls: type = type(value)
    held = {name: getattr(value, attribute) for name, attribute in attributes(cls).items()}
    if cls not in _SPARSE:
        return held
    defaults = _defaults(cls)
    return {name: one for name, one in held.items() if one != defaults[name]}


def record_of(stored: Any) -> Record:
    """Raises ValueError for a line that is no record."""
    cls = _RECORDS.get(str(stored.get("kind"))) if isinstance(stored, dict) else None
    if cls is None:
        raise ValueError("not a record")
    record: Record = part_of(stored, cls)
    return record


def part_of(stored: Any, cls: type) -> Any:
    return _validator(cls).validate_python(_by_attribute(stored, cls))


def _by_attribute(stored: Any, cls: type) -> Any:
    if isinstance(stored, list):
        return [_by_attribute(item, cls) for item in stored]
    if not isinstance(stored, dict):
        return stored
    names, parts = attributes(cls), _parts(cls)
    known = {names[name]: held for name, held in stored.items() if name in names}
    return known | {name: _by_attribute(known[name], parts[name]) for name in parts & known.keys()}


@cache
def _defaults(cls: type) -> dict[str, Any]:
    by_attribute = {field.name: field.default for field in fields(cls)}
    return {name: by_attribute[attribute] for name, attribute in attributes(cls).items()}


@cache
def _parts(cls: type) -> dict[str, type]:
    """The attributes that hold other records, with their class."""
    return {
        field.name: part
        for field in fields(cls)
        for part in (field.type, *get_args(field.type))
        if isinstance(part, type) and part in FIELDS
    }


@cache
def _validator(cls: Any) -> TypeAdapter[Any]:
    return TypeAdapter(cls)
