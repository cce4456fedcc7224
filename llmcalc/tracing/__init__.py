"""Trace each figure in an answer to the user's numbers or to a tool's result."""

from llmcalc.tracing.figures import figures_in
from llmcalc.tracing.mention import Mention
from llmcalc.tracing.report import correction, mark, summary
from llmcalc.tracing.tracer import Tracer

__all__ = ["Mention", "Tracer", "correction", "figures_in", "mark", "summary"]
