import pytest

from llmcalc.providers.local import provider
from llmcalc.providers.local.install.convert import convert
from tests.providers.local.tiny import write_checkpoint


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    return write_checkpoint(tmp_path_factory.mktemp("checkpoint"))


@pytest.fixture(scope="session")
def tiny_model(checkpoint, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "tiny.gguf"
    convert(checkpoint, path, lambda done, total: None)
    return path


@pytest.fixture(autouse=True)
def no_engine_left_running():
    yield
    while provider._loaded:
        provider._loaded.popitem()[1].engine.close()
