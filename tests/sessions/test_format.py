import json
from dataclasses import fields

import pytest

from llmcalc.core.results import NamedResult
from llmcalc.core.transcript import NamedCell, User
from llmcalc.sessions import format

# For a class, the attributes that are worked out again when a chat is opened.
NOT_STORED = {NamedResult: "line_number shown values doubts retyped by_user tool"}


@pytest.mark.parametrize("cls", format.FIELDS)
def test_each_attribute_is_stored_or_left_out_on_purpose(cls):
    listed = {*format.attributes(cls).values(), *NOT_STORED.get(cls, "").split()}
    assert listed == {field.name for field in fields(cls)}, "see llmcalc/sessions/format.py"


def test_an_attribute_can_have_another_name_than_its_stored_field(monkeypatch, request):
    monkeypatch.setitem(format.FIELDS, NamedCell, "heading=column value")
    format.attributes.cache_clear()
    request.addfinalizer(format.attributes.cache_clear)
    record = User("North?", (NamedCell("region", "North"),))
    stored = json.loads(json.dumps(record, default=format.as_stored))
    assert stored["cells"] == [{"heading": "region", "value": "North"}]
    assert format.record_of(stored) == record


@pytest.mark.parametrize("line", [[], 5, {}, {"kind": []}, {"kind": "step", "reply": [[1]]}])
def test_a_line_that_is_no_record_is_refused(line):
    with pytest.raises(ValueError):
        format.record_of(line)
