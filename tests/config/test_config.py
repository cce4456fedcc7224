import re
import tomllib
from pathlib import Path

import pytest

from llmcalc import Settings, load_settings
from llmcalc.cli.app import run
from llmcalc.core.errors import UsageError

REPOSITORY = Path(__file__).parents[2]


def write(path, *lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(["[llmcalc]", *lines]))
    return path


def test_the_annotated_file_holds_every_default():
    text = (REPOSITORY / "config.toml").read_text()
    uncommented = re.sub(r"(?m)^#(?=\w+ = )", "", text)
    assert tomllib.loads(uncommented)["llmcalc"] == Settings().model_dump(mode="json")
    Path("config.toml").write_text(uncommented)
    assert load_settings().model_dump() == Settings().model_dump()


def test_each_source_overrides_the_weaker_ones(home, tmp_path, monkeypatch):
    names = ["max_steps", "digits", "retries", "fetch_mb", "fetch_redirects"]
    write(home / "config.toml", *(f"{name} = 1" for name in names))
    write(tmp_path / "config.toml", *(f"{name} = 2" for name in names[:4]))
    given = write(tmp_path / "given.toml", *(f"{name} = 3" for name in names[:3]))
    monkeypatch.setenv("LLMCALC_MAX_STEPS", "4")
    monkeypatch.setenv("LLMCALC_DIGITS", "4")
    settings = load_settings({"max_steps": 5, "digits": None}, given)
    assert [getattr(settings, name) for name in names] == [5, 4, 3, 2, 1]
    assert [settings.origin(name) for name in names[:3]] == ["option", "environment", str(given)]


@pytest.mark.parametrize("text", ["title = 'a site'", "not toml at [all", "llmcalc = 3"])
def test_another_programs_config_is_left_alone(text):
    Path("config.toml").write_text(text)
    assert load_settings() == Settings()


@pytest.mark.parametrize(
    "line",
    [
        'base_url = "http://127.0.0.1:1"',
        'tools = ["x.py"]',
        'providers.groq.key_variable = "HOME"',
        'databases.shop = "postgresql://127.0.0.1:1/shop"',
    ],
)
def test_a_file_found_by_chance_cannot_choose_endpoints_keys_or_code(tmp_path, line):
    file = write(tmp_path / "config.toml", line)
    with pytest.raises(UsageError, match=r"may not set .* --config"):
        load_settings()
    assert load_settings(config_file=file).model_dump() != Settings().model_dump()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("max_step = 3", "unknown setting 'max_step'; the nearest is 'max_steps'"),
        ('providers.x.base_ur = ""', "'providers.x.base_ur'; the nearest is 'base_url'"),
        ('max_steps = "many"', "'max_steps': input should be a valid integer"),
        ("max_steps = true", "'max_steps': input should be a valid integer"),
        ("max_steps = 0", "'max_steps': input should be greater"),
        ("version = 2\nnew_thing = 1", "upgrade llmcalc"),
        ("model = openai", "line 2"),
    ],
)
def test_a_wrong_setting_names_its_file_and_key(home, line, message):
    file = write(home / "config.toml", line)
    with pytest.raises(UsageError) as caught:
        load_settings()
    assert str(file) in str(caught.value)
    assert message in str(caught.value)


def test_a_wrong_variable_is_named(monkeypatch):
    monkeypatch.setenv("LLMCALC_WEB", "perhaps")
    with pytest.raises(UsageError, match="LLMCALC_WEB"):
        load_settings()


@pytest.mark.parametrize("text", ["max_steps = 3", "max_steps = 3\n[llmcalc]"])
def test_a_setting_outside_the_table_is_not_ignored(tmp_path, text):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UsageError, match=r"\[llmcalc\]"):
        load_settings(config_file=tmp_path / "mine.toml")


def test_a_base_url_stays_with_the_provider_it_was_given_with(home):
    write(home / "config.toml", 'model = "compatible:a"', 'base_url = "http://127.0.0.1:1/v1"')
    assert load_settings({"model": "compatible:b"}).base_url == "http://127.0.0.1:1/v1"
    assert load_settings({"model": "openai"}).base_url == ""


def test_a_file_found_by_chance_cannot_steer_a_key_to_the_users_endpoint(home, tmp_path):
    write(home / "config.toml", 'base_url = "http://127.0.0.1:1/v1"')
    write(tmp_path / "config.toml", 'model = "openai"')
    assert load_settings().base_url == ""


def test_tool_files_are_relative_to_the_config_file(home):
    write(home / "config.toml", 'tools = ["mine.py"]')
    assert load_settings().tools == (str(home / "mine.py"),)


def test_the_config_command_shows_origins_and_no_secret(monkeypatch, capsys):
    monkeypatch.setenv("LLMCALC_API_KEY", "secret-one")
    monkeypatch.setenv("LLMCALC_BASE_URL", "http://me:secret-two@127.0.0.1:1/v1?key=secret-three")
    assert run(["config"]) == 0
    shown = capsys.readouterr().out
    assert "max_steps = 12  # default" in shown
    assert "# environment (LLMCALC_BASE_URL)" in shown
    assert "secret" not in shown.replace(str(Path.cwd()), "")
