"""The OpenAPI schema is valid and true, and no request that is made from it breaks the server.

For a longer run: SCHEMATHESIS_EXAMPLES=100 SCHEMATHESIS_SEED=2 pytest tests/corpmem/test_api_schema.py
"""

import os
import re
import uuid

import pytest
import schemathesis
from django.contrib.staticfiles import finders
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from django.db import close_old_connections, transaction
from drf_spectacular.drainage import reset_generator_stats
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from corpmem.middleware import CONTENT_SECURITY_POLICY
from tests.support.cast import flag

EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", "3"))
SEED = int(os.environ.get("SCHEMATHESIS_SEED", "1"))
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]
# As JSON text, since Python would refuse to write some of them.
AWKWARD_VALUES = ['"a\\u0000b\\ud800"', '{"\\ud800": [1e999]}', "9" * 30, '"9999-12-31T23:59:59-23:00"']
AWKWARD_BODIES = ["[]", "[" * 100_000, '{"action": ' + "[" * 900 + "]" * 900 + "}", b"\xff\x00"]
AWKWARD_QUERIES = ["%00%ED%A0%80", "9" * 30, "9999-12-31"]


@pytest.fixture
def document(client):
    return client.get("/api/schema", {"format": "json"}).json()


@pytest.fixture
def ids(cast):
    """Real rows for the routes to find."""
    served = cast.approved("Invoices go out on the first working day.", domain="finance")
    own = cast.admin.says("Invoices go out on the fifth working day.", domain="")
    twin = cast.colleague.says("We send invoices on the first working day.")
    entry = cast.admin.decides("reject", cast.colleague.says("Invoices are optional."))
    return {
        "item_id": [served.pk, own.pk],
        "pair_id": [flag("contradiction", served, own).pk, flag("duplicate", served, twin).pk],
        "entry_id": [entry.pk],
    }


@pytest.fixture
def app(document):
    # Or the first answer would close the test's connection. After `document`, whose client connects them again.
    moments = (signals.request_started, signals.request_finished)
    for moment in moments:
        moment.disconnect(close_old_connections)
    yield WSGIHandler()
    for moment in moments:
        moment.connect(close_old_connections)


def operations(document):
    return [(path, method, each) for path, item in document["paths"].items() for method, each in item.items()]


def test_schema_is_valid_and_made_without_a_warning(tmp_path):
    reset_generator_stats()
    call_command("spectacular", validate=True, fail_on_warn=True, file=str(tmp_path / "schema.yaml"))
    assert "/api/memory/{item_id}/vote" in (tmp_path / "schema.yaml").read_text()


def test_errors_are_described(document):
    answers = document["paths"]["/api/memory/admin/batch"]["post"]["responses"]
    assert {"400", "401", "403", "404", "409"} <= answers.keys()
    assert answers["409"]["content"]["application/json"]["schema"] == {"$ref": "#/components/schemas/Error"}


def test_docs_load_only_our_own_files_under_the_usual_policy(cast):
    browser = cast.author.browser
    assert 'href="/api/docs"' in browser.get("/mine").text
    page = browser.get("/api/docs")
    assert page["Content-Security-Policy"] == CONTENT_SECURITY_POLICY
    loaded = re.findall(r'<(?:script|link)[^>]* (?:src|href)="([^"]+)"', page.text)
    assert len(loaded) == page.text.count("<script") + page.text.count("<link") > 0
    assert all(finders.find(url.removeprefix("/static/")) for url in loaded)


def test_generated_requests_get_the_answers_that_the_schema_promises(cast, ids, app, document):
    schema = schemathesis.openapi.from_wsgi("/api/schema?format=json", app)
    answered = {}

    def exercise(operation):
        real = {name: st.sampled_from(ids[name]).map(str) for name in re.findall(r"{(\w+)}", operation.path)}
        cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

        @seed(SEED)
        @settings(
            max_examples=EXAMPLES,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(case=cases, real_ids=st.fixed_dictionaries(real) | st.none())
        def run(case, real_ids):
            case.path_parameters = real_ids or case.path_parameters
            with transaction.atomic():
                response = case.call(headers={"Authorization": f"Bearer {cast.admin.token}"})
                transaction.set_rollback(True)
            case.validate_response(response, checks=CHECKS)
            answered.setdefault(operation.label, set()).add(response.status_code)

        run()

    for operation in schema.get_all_operations():
        exercise(operation.ok())
    assert len(answered) == len(operations(document))
    assert 200 in answered["GET /api/memory/{item_id}"]


def test_awkward_values_in_any_field_are_no_server_error(cast, ids, document):
    """What generation seldom reaches: one awkward value in a request that is otherwise good."""
    good = {
        "title": '"A title"',
        "content": '"Some words."',
        "action": '"approve"',
        "resolution": '"merged"',
        "item_ids": f'["{ids["item_id"][1]}"]',
    }

    def send(method, url, body=""):
        with transaction.atomic():
            response = cast.admin.api.generic(method, url, body, content_type="application/json")
            transaction.set_rollback(True)
        assert response.status_code < 500, (method, url, body[:200])
        return response.status_code

    tried = []
    for path, method, operation in operations(document):
        url = re.sub(r"{(\w+)}", lambda name: str(ids[name[1]][0]), path)
        for parameter in operation.get("parameters", []):
            if parameter["in"] == "query" and parameter not in tried:
                tried.append(parameter)
                for value in AWKWARD_QUERIES:
                    send(method, f"{url}?{parameter['name']}={value}")
        if shape := operation.get("requestBody", {}).get("content", {}).get("application/json"):
            assert {send(method, url, body) for body in AWKWARD_BODIES} == {400}, path
            fields = document["components"]["schemas"][shape["schema"]["$ref"].split("/")[-1]]["properties"]
            for changed in ({name: value} for name in fields for value in AWKWARD_VALUES):
                send(method, url, "{" + ", ".join(f'"{k}": {v}' for k, v in (good | changed).items()) + "}")
    assert send("get", f"/api/memory/{uuid.uuid4()}%00") == 404
