import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from llmcalc.config import memory, paths
from llmcalc.core.errors import LlmcalcError

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and links")


@pytest.fixture
def file(home):
    home.mkdir()
    return paths.memory_file()


def test_reading_creates_nothing(home):
    assert memory.lines() == []
    assert not home.exists()


def test_add_list_and_forget():
    for fact in ["My rate is 85 an hour", "-5 °C is cold", "# of staff: 12", "-5 °C is cold"]:
        memory.add(fact)
    assert memory.lines() == ["My rate is 85 an hour", "-5 °C is cold", "# of staff: 12"]
    assert memory.forget(2) == "-5 °C is cold"
    assert paths.memory_file().read_text(encoding="utf-8") == (
        "<!-- llmcalc memory, version 1. One fact a line; edit freely. -->\n"
        "- My rate is 85 an hour\n- # of staff: 12\n"
    )


@pytest.mark.parametrize("number", [0, -1, 2])
def test_forgetting_a_line_that_is_not_there(number):
    memory.add("VAT is 20%")
    with pytest.raises(LlmcalcError, match=f"no remembered line {number}"):
        memory.forget(number)
    assert memory.lines() == ["VAT is 20%"]


def test_a_fact_is_one_visible_line():
    assert memory.add(" rate\n- is \x07\u202e85 ") == "rate - is 85"
    assert memory.lines() == ["rate - is 85"]


@pytest.mark.parametrize("text", ["", " \n", "--", "x" * 501, "rate <!-- 85 -->"])
def test_what_cannot_be_remembered(text):
    with pytest.raises(LlmcalcError):
        memory.add(text)
    assert memory.lines() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_hand_edits_are_read_and_kept(file, encoding):
    written = "# Work\n\n* Rate: €85 <!-- was\n- 70\n-->\n---\nVAT is 20%"
    file.write_text(written, encoding=encoding, newline="\r\n")
    memory.add("Rent is 900")
    assert memory.lines() == ["Rate: €85", "VAT is 20%", "Rent is 900"]
    assert written in file.read_text(encoding="utf-8")
    memory.forget(1)
    assert memory.lines() == ["VAT is 20%", "Rent is 900"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"<!-- llmcalc memory, version 2 -->\n- x\n", "version 2"), (b"- \x8085\n", "UTF-8")],
)
def test_a_file_we_cannot_read_is_left_alone(file, data, cause):
    file.write_bytes(data)
    with pytest.raises(LlmcalcError, match=cause):
        memory.add("VAT is 20%")
    assert file.read_bytes() == data


def test_a_full_disk_loses_nothing(file, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    memory.add("VAT is 20%")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(LlmcalcError, match="No space left"):
        memory.add("Rent is 900")
    assert memory.lines() == ["VAT is 20%"]
    assert not list(file.parent.glob(".*"))


def test_writers_at_once_lose_no_line():
    facts = [f"fact {number}" for number in range(24)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(memory.add, facts))
    assert sorted(memory.lines()) == sorted(facts)


@posix
def test_only_the_owner_can_read_it_and_a_link_stays_a_link(file, tmp_path):
    target = tmp_path / "dotfiles.md"
    target.write_text("- VAT is 20%\n")
    file.symlink_to(target)
    memory.add("Rent is 900")
    assert file.is_symlink()
    assert target.read_text().endswith("- VAT is 20%\n- Rent is 900\n")
    assert target.stat().st_mode & 0o777 == 0o600
