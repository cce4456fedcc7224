"""`llmcalc config`: the settings in force, and where each came from."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer

from llmcalc.config import paths
from llmcalc.config.loading import load_settings
from llmcalc.core.database_urls import read_url
from llmcalc.core.text import printable

_URL_SECRETS = re.compile(r'(?<=://)[^/"]*(?=@)|(?<=\?)[^"]*')


def command(
    config: Annotated[Path | None, typer.Option(help="Read this config file too.")] = None,
) -> None:
    """Show the settings in force, and where each came from."""
    settings = load_settings(config_file=config)
    for name, value in settings.model_dump(mode="json").items():
        if name == "databases":
            value = {key: str(read_url(url) or "***") for key, url in value.items()}
        shown = json.dumps(value, ensure_ascii=False)
        if name in ("base_url", "providers"):
            shown = _URL_SECRETS.sub("***", shown)
        origin = settings.origin(name)
        if origin == "environment":
            origin += f" (LLMCALC_{name.upper()})"
        print(printable(f"{name} = {shown}  # {origin}"))
    print()
    print(f"# your config file: {paths.config_file()}")
    print(f"# saved chats:      {paths.sessions_dir()}")
    print(f"# memory:           {paths.memory_file()}")
    print(f"# models and cache: {paths.cache_dir()}")
