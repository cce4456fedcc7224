import pytest

from tests.tables.support import Reader


@pytest.fixture(scope="session")
def reader(tmp_path_factory):
    return Reader(tmp_path_factory.mktemp("engine"))
