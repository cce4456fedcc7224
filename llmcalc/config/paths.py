"""Where the user's files live: the platform's usual folders, or all under LLMCALC_HOME."""

import os
from pathlib import Path


def config_file() -> Path:
    return _folder("user_config_path") / "config.toml"


def sessions_dir() -> Path:
    return _folder("user_data_path") / "sessions"


def history_file() -> Path:
    return _folder("user_data_path") / "history"


def memory_file() -> Path:
    return _folder("user_data_path") / "memory.md"


def definitions_file() -> Path:
    return _folder("user_data_path") / "definitions.txt"


def cache_dir() -> Path:
    """For what can be made again: model files, prompt caches, unit definitions."""
    return _folder("user_cache_path", under_home="cache")


def _folder(kind: str, under_home: str = "") -> Path:
    if home := os.environ.get("LLMCALC_HOME"):
        return Path(home).expanduser() / under_home
    import platformdirs

    return Path(getattr(platformdirs, kind)("llmcalc", appauthor=False))
