"""Every setting, with its default. `config.toml` explains each one."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr

from llmcalc.core.months import MONTH_NUMBERS


def _month_number(month: object) -> object:
    return MONTH_NUMBERS.get(month.strip().lower(), month) if isinstance(month, str) else month


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


class Preset(_Strict):
    """A server that speaks Chat Completions."""

    base_url: str = ""
    key_variable: str = ""
    default_model: str = ""
    echo_reasoning: bool = False


class Settings(_Strict):
    version: Literal[1] = 1

    model: str = ""
    base_url: str = ""
    tool_mode: Literal["auto", "native", "prompted", "worksheet"] = "auto"
    verify: Literal["auto", "always", "never"] = "auto"
    verify_model: str = ""
    strict: bool = True
    providers: dict[str, Preset] = {}
    instructions: str = ""
    max_steps: int = Field(default=12, ge=1)
    max_output_tokens: int = Field(default=8192, ge=1)
    context_tokens: int = Field(default=0, ge=0)
    request_seconds: float = Field(default=120, gt=0)
    reply_seconds: float = Field(default=600, gt=0)
    reply_mb: int = Field(default=16, ge=1)
    retries: int = Field(default=3, ge=0)
    spending_cap_usd: float = Field(default=0, ge=0)
    local_threads: int = Field(default=0, ge=0)

    direct: bool = True
    digits: int = Field(default=15, ge=1, le=10_000)
    save: bool = True
    tools: tuple[str, ...] = ()
    tool_seconds: float = Field(default=60, ge=0, le=1e6)

    share_samples: bool = True
    encoding: str = ""
    separator: str = ""
    header_row: int = Field(default=-1, ge=-1)
    decimal_mark: Literal["auto", ".", ","] = "auto"
    date_order: Literal["auto", "dmy", "mdy"] = "auto"
    fiscal_year_start: Annotated[int, Field(ge=1, le=12), BeforeValidator(_month_number)] = 1
    query_seconds: float = Field(default=20, gt=0)
    query_memory_mb: int = Field(default=2048, ge=64)
    max_file_mb: int = Field(default=2048, ge=1)
    max_files: int = Field(default=10_000, ge=1)
    max_pages: int = Field(default=2000, ge=1)
    max_json_depth: int = Field(default=200, ge=1)

    databases: dict[str, str] = Field(default={}, repr=False)  # a URL may hold a password
    server_rows: int = Field(default=100_000, ge=1)
    copy_rows: int = Field(default=20_000, ge=0)

    web: bool = False
    fetch_mb: int = Field(default=50, ge=1)
    fetch_seconds: float = Field(default=30, gt=0)
    fetch_redirects: int = Field(default=5, ge=0)

    _origins: dict[str, str] = PrivateAttr(default_factory=dict)

    def origin(self, name: str) -> str:
        """Where a setting came from: "option", "environment", a file's path or "default"."""
        return self._origins.get(name, "option" if name in self.model_fields_set else "default")
