from contextlib import ExitStack

import pytest

from tests.web.servers import running


@pytest.fixture
def serve(tmp_path):
    """Starts servers, with the fields of `Config`. They share a store, unless told otherwise."""
    with ExitStack() as stack:
        yield lambda **fields: stack.enter_context(running(**{"database_url": f"sqlite:///{tmp_path}/web.db"} | fields))


@pytest.fixture
def server(serve):
    return serve()
