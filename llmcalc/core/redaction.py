"""Removes keys and passwords from text. All output passes through `redact`."""

import os
import re

HIDDEN = "[hidden]"

_KEY_VARIABLES = ("_API_KEY", "_AUTH_TOKEN", "HF_TOKEN", "PGPASSWORD", "TRINO_PASSWORD")
_URL_PASSWORD = r"""(://[^\s/:,"'\\]*:)(?!\$)[^\s/,"'\\]+(?=@)"""
_FIGURE = frozenset("0123456789.,-+/: ")

_secrets: set[str] = set()
_replacements: dict[str, str] = {}  # the longest first, as one secret may hold another


def register_secret(secret: str, label: str = HIDDEN) -> None:
    """Hide `secret` from now on.

    A weak one, such as 1234 or postgres, is hidden only where it is written as a password.
    Elsewhere the same characters are a figure or a word, which must not be changed.
    """
    global _replacements
    if not secret or secret in _secrets:
        return
    _secrets.add(secret)
    is_strong = len(secret) >= (16 if secret.isalpha() else 8) and not set(secret) <= _FIGURE
    places = ["{}"] if is_strong else [":{}@", "password={}", "password='{}'", "Bearer {}"]
    new = {p.format(form): p.format(label) for form in _spellings(secret) for p in places}
    _replacements = dict(sorted((_replacements | new).items(), key=lambda pair: -len(pair[0])))


def register_environment() -> None:
    """Hide the keys that are in the environment now."""
    for name in list(os.environ):
        if name.upper().endswith(_KEY_VARIABLES):
            register_secret(os.environ[name].strip(), f"[{name}]")


def redact(text: str) -> str:
    """`text` without registered secrets or the password of any URL. JSON stays valid."""
    for secret, label in _replacements.items():
        if secret in text:
            text = text.replace(secret, label)
    if "://" in text and "@" in text:
        text = re.sub(_URL_PASSWORD, rf"\1{HIDDEN}", text)
    return text


def redact_error(message: str) -> str:
    """Also hide weak secrets wherever they stand. For a server's error, which has no results."""
    message = redact(message)
    for secret in sorted(_secrets, key=len, reverse=True):
        if len(secret) > 3:
            message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", HIDDEN, message)
    return message


def _spellings(secret: str) -> set[str]:
    """As it is, and as a URL, Python or JSON escapes it. A call's arguments are JSON in JSON."""
    if secret.isascii() and secret.replace("-", "").replace("_", "").isalnum():
        return {secret}
    import json
    from urllib.parse import quote

    forms = {secret, repr(secret)[1:-1], quote(secret, safe="", errors="replace")}
    for _ in range(2):
        forms |= {json.dumps(f, ensure_ascii=only)[1:-1] for f in forms for only in (True, False)}
    return forms


register_environment()
