from simlib.web import backlog
from tests.semantic.conftest import model  # noqa: F401 - a fixture
from tests.semantic.texts import STORY, TRANSLATION


def test_a_check_does_not_wait_for_embeddings_and_says_that_it_lacked_them(server, model):  # noqa: F811
    def checked():
        report = server.client.post("/api/check", json={"text": TRANSLATION}).json()
        return report["status"], len(report["sources"]), backlog.lacks_embeddings(server.corpus)

    server.corpus.enable_semantic()
    server.client.post("/api/documents", json={"text": STORY})
    assert checked() == ("partial", 0, True)
    backlog.embed_pending(server.corpus)
    assert checked() == ("checked", 1, False)
