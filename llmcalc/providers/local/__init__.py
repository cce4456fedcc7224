"""The embedded model: llama.cpp on this machine, with no key and no server to set up."""

from llmcalc.providers.local.provider import open_local

__all__ = ["open_local"]
