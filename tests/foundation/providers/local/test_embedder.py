from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from foundation.providers.local.embedder import DEFAULT_MODEL, LocalEmbedder
from foundation.providers.local.hub import model_file

TEXTS = [
    "Pallets are counted at the end of each shift.",
    "The mobile app is written in Swift.",
    "ok",
    "Invoices go out on the first of the month.",
]


def test_a_question_is_nearest_to_its_answer():
    embedder = LocalEmbedder()
    [query] = embedder.embed(["when do we bill customers?"], kind="query")
    assert np.argmax(np.array(embedder.embed(TEXTS)) @ query) == 3


@pytest.mark.parametrize("text", ["", "nul \0 and \udc3a", "long " * 5000, "倉庫 🚚"], ids=range(4))
def test_any_text_gives_a_unit_vector(text):
    embedder = LocalEmbedder()
    [vector] = embedder.embed([text])
    assert len(vector) == embedder.dimensions
    assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)


def test_a_vector_depends_neither_on_its_batch_nor_on_its_thread():
    embedder = LocalEmbedder()
    with ThreadPoolExecutor(4) as pool:
        alone = [vector for [vector] in pool.map(lambda text: embedder.embed([text]), TEXTS)]
    np.testing.assert_allclose(embedder.embed(TEXTS * 100), alone * 100, atol=1e-5)


def test_a_folder_serves_as_a_model():
    LocalEmbedder().prepare()
    copy = LocalEmbedder(str(model_file(DEFAULT_MODEL, "config.json").parent))
    assert copy.dimensions == LocalEmbedder().dimensions
    assert copy.embed(TEXTS) == LocalEmbedder().embed(TEXTS)


def test_no_texts_need_no_model(tmp_path):
    assert LocalEmbedder(str(tmp_path)).embed([]) == []
