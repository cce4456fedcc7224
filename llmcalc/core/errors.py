"""Failures that the user can act on. Each message names the cause and, where known, the fix."""


class LlmcalcError(Exception):
    """Shown as its message, never as a traceback."""


class UsageError(LlmcalcError):
    """An option or setting is wrong. The command line exits with 2."""


class BadCallError(LlmcalcError):
    """A model's call does not fit its tool. Only the model is shown `advice`."""

    def __init__(self, message: str, advice: str) -> None:
        super().__init__(message)
        self.advice = advice


class ProviderError(LlmcalcError):
    """A model gave no usable reply."""

    def __init__(
        self, message: str, *, retryable: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.retryable = retryable
        self.retry_after = retry_after


class ContextFullError(ProviderError):
    """The conversation no longer fits the model's context."""


def in_words(error: Exception) -> str:
    """Its message. That of a system error is its file and cause, without Python's `[Errno 28]`."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
