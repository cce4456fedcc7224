"""Turns a server's error into one line that names the cause and the fix."""

import re
from typing import Any

from llmcalc.core.errors import ContextFullError, ProviderError
from llmcalc.core.redaction import redact_error
from llmcalc.providers.hosted.endpoints import Endpoint

ANOTHER_MODEL = "choose another model with -m or /model."
_DETAIL_LENGTH = 300

# Status and error codes differ between servers, so these also match the error message.
_NO_QUOTA = r"insufficient_quota|credit balance|insufficient (balance|credits)|billing_"
_BAD_KEY = r"authentication_error|invalid_api_key|api key (is )?(not valid|invalid)|valid api key"
_CONTEXT_FULL = (
    r"context[_ ](length|window|size)|prompt is too long|input token count.*exceeds"
    r"|maximum model length|reduce the length|request_too_large"
)
_NO_TOOLS = (
    r"(not|n't) support (tool|function)|enable-auto-tool-choice|that support tool use"
    r"|(tools?|tool use|(tool|function) calling)\W* (is|are) not (supported|enabled)"
    r"|tools param requires"
)
_NO_MODEL = (
    r"model_not_found|model_decommissioned|not_found_error model|not a valid model"
    r"|(unknown|invalid|no such) model|models?\b.*(not found|not exist)"
)
_PASSING = r"overloaded|rate_limit|server_error|api_error|timeout|unavailable"


class Fault(Exception):
    """A server's report of a failure: an HTTP error, or one inside a stream (no `status`)."""

    def __init__(self, body: Any, status: int = 0, retry_after: float | None = None) -> None:
        if isinstance(body, list) and body:  # Gemini
            body = body[0]
        if isinstance(body, dict):
            body = body.get("error") or body
        self.fields: dict[str, Any] = body if isinstance(body, dict) else {"message": body}
        self.message = str(self.fields.get("message") or self.fields.get("detail") or "")
        code = self.fields.get("code")
        self.status = status or (code if isinstance(code, int) else 0)
        self.retry_after = _retry_delay(self.fields) if retry_after is None else retry_after
        super().__init__(self.message)

    @property
    def exceeds_plan(self) -> bool:
        """Groq refuses a request whose prompt and max_tokens pass the plan's tokens a minute."""
        return self.status == 413 and self.says("rate_limit|tokens per minute")

    def says(self, pattern: str) -> bool:
        words = f"{self.fields.get('code')} {self.fields.get('type')} {self.message[:2000]}"
        return re.search(pattern, words, re.IGNORECASE) is not None


def _retry_delay(fields: dict[str, Any]) -> float | None:
    """Gemini gives the wait in the body, as "17s"."""
    details = fields.get("details")
    for detail in details if isinstance(details, list) else ():
        delay = detail.get("retryDelay") if isinstance(detail, dict) else None
        if found := re.fullmatch(r"(\d{1,9}(\.\d+)?)s", str(delay)):
            return float(found[1])
    return None


class NoToolSupportError(ProviderError):
    """The server does not support tool calling for this model."""


class MalformedCallError(ProviderError):
    """The model wrote a call that cannot be parsed. It can be told why and asked again."""

    def __init__(self, message: str, written: str) -> None:
        super().__init__(message)
        self.written = written


def cut_short() -> Fault:
    return Fault({"type": "server_error", "message": "the reply ended before it was complete"})


def explain(fault: Fault, endpoint: Endpoint) -> ProviderError:
    who, status = endpoint.provider, fault.status
    detail = one_line(fault.message)
    said = f" ({detail})" if detail else ""

    if status == 402 or fault.says(_NO_QUOTA):
        return ProviderError(
            f"The {who} account has no quota left for this request{said}. "
            f"Add credit, or {ANOTHER_MODEL}"
        )
    if fault.exceeds_plan:
        return ProviderError(
            f"The request is over the {who} plan's limit of tokens a minute{said}. "
            f"Lower max_output_tokens, start again with /clear, or {ANOTHER_MODEL}"
        )
    if status == 401 or fault.says(_BAD_KEY):
        # The server's message may quote part of the key.
        variable = endpoint.key_variable or f"the key_variable of [llmcalc.providers.{who}]"
        return ProviderError(f"{who} did not accept the API key. Set {variable} to a valid key.")
    if fault.says("tool_use_failed|output_parse_failed"):
        return MalformedCallError(detail, str(fault.fields.get("failed_generation") or ""))
    if fault.says(_NO_TOOLS):
        return NoToolSupportError(
            f"{endpoint.name} has no native tool calling{said}. Use --tool-mode prompted."
        )
    if status != 429 and (status == 413 or fault.says(_CONTEXT_FULL)):
        return ContextFullError(
            f"The conversation is too long for the context of {endpoint.name}{said}. "
            "Shorten the question, start again with /clear, or choose a larger model."
        )
    if status in (408, 409, 429) or status >= 500 or (not status and fault.says(_PASSING)):
        limited = status == 429 or fault.says("rate_limit")
        cause = "is limiting the rate of requests" if limited else "failed"
        code = f", HTTP {status}" if status else ""
        return ProviderError(
            f"{who} {cause}{code}{said}.", retryable=True, retry_after=fault.retry_after
        )
    if fault.says(_NO_MODEL):
        fix = f"Run `ollama pull {endpoint.model}`" if who == "ollama" else "Check the name"
        return ProviderError(
            f"{who} has no model '{endpoint.model}'{said}. {fix}, or {ANOTHER_MODEL}"
        )
    if status in (404, 405) or 300 <= status < 400:
        return ProviderError(
            f"{endpoint.address} answered HTTP {status}{said}. "
            f"Check the model name '{endpoint.model}', and the base URL, which often ends in /v1."
        )
    if status == 403:
        return ProviderError(f"{who} denied access{said}. Check what the API key may use.")
    return ProviderError(f"{who} refused the request: {detail or f'HTTP {status}'}")


def one_line(text: str) -> str:
    """A server's error message, made safe to display. HTML error pages are dropped."""
    if text.lstrip().startswith("<"):
        return ""
    line = " ".join(redact_error(text).split()).rstrip(".")
    line = "".join(filter(str.isprintable, line))
    return line if len(line) <= _DETAIL_LENGTH else f"{line[:_DETAIL_LENGTH]}…"
