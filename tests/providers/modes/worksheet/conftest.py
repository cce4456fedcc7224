from contextlib import ExitStack

import pytest

from llmcalc.chat.conversation import Conversation
from llmcalc.config.settings import Settings

SALES = "region,product,amount\nNorth,Desk,100\nSouth,Lamp,30\nEast,Desk,45\nWest,Rug,8\n"


@pytest.fixture
def sales(tmp_path):
    (tmp_path / "sales.csv").write_text(SALES)
    return tmp_path / "sales.csv"


@pytest.fixture
def chat_with(server, keys):
    """Opens a chat in which a hosted model, in the worksheet mode, writes the given replies."""
    with ExitStack() as stack:

        def chat_with(*replies, kind="compatible", settings=None, **options):
            server.script(*replies)
            chosen = {"tool_mode": "worksheet", "save": False, "verify": "never"}
            given = Settings(**server.options(kind) | chosen | (settings or {}))
            return stack.enter_context(Conversation(settings=given, **options))

        yield chat_with
