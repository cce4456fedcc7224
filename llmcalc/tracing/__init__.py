"""Trace each figure in an answer to the user's numbers or to a tool's result."""

from llmcalc.tracing.report import correction, mark, summary
from llmcalc.tracing.tracer import Tracer

__all__ = ["Tracer", "correction", "mark", "summary"]
