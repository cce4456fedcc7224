"""The first working on a table. Under the grammar, the model only says what words mean."""

from collections.abc import Sequence

from llmcalc.core.tool_roles import QUERY
from llmcalc.core.transcript import Reply, TableShape, Usage, User
from llmcalc.providers.modes.worksheet import routes
from llmcalc.providers.modes.worksheet.grammar.query import query_for
from llmcalc.providers.modes.worksheet.grammar.request import NOT_HELD
from llmcalc.providers.modes.worksheet.grammar.wording import NotHeldError, OutsideGrammarError
from llmcalc.providers.modes.worksheet.lines import tool_call
from llmcalc.providers.modes.worksheet.statement import not_held
from llmcalc.providers.modes.worksheet.table_text import table_line
from llmcalc.providers.modes.worksheet.writer import Chooser, FewShotPrompt

_FORCED = 0.06  # a token less likely than this was not what the model wanted to write


class FirstQuery:
    def __init__(self, chooser: Chooser) -> None:
        self._chooser = chooser
        self.usage = Usage()

    def reply(self, asked: Sequence[User], tables: Sequence[TableShape]) -> Reply | None:
        """None if the grammar has no query for the last question."""
        try:
            query = query_for(asked, tables, self._interpret)
        except OutsideGrammarError:
            return None
        except NotHeldError as error:
            return Reply(not_held(str(error)), usage=self.usage)
        call = tool_call(QUERY, query.sql)
        return Reply("", (call,), "tool_calls", self.usage, written=query.sql, label=query.label)

    def _interpret(
        self, table: TableShape, question: str, words: str, options: Sequence[str]
    ) -> str:
        """Where the words may mean anything, a choice that the grammar forced is no choice."""
        message = f"{table_line(table)}\n{question}"
        prompt = FewShotPrompt(routes.MEANINGS.system, (), [message], f'"{words}":')
        written = {f" {option};": option for option in options}
        reply, probability = self._chooser.choose(prompt, list(written))
        self.usage += reply.usage
        if reply.text not in written or (probability < _FORCED and NOT_HELD in options):
            raise OutsideGrammarError
        return written[reply.text]
