"""Generated requests get no 5xx, and no answer that the OpenAPI document does not describe.

CASETRACE_TEST_EXAMPLES sets how many go to each operation, and tries them on both databases.
"""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.furniture import furnish

EXAMPLES = os.environ.get("CASETRACE_TEST_EXAMPLES")
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
]


def aim(case, things):
    """Random ids would get no further than a 404."""
    for name in case.path_parameters or ():
        case.path_parameters[name] = (
            "a0" if name == "document_id" else things[case.path.split("/")[2]]
        )


def deleting_last(operation):
    """And the corpus last of all, as the rest would go with it."""
    return operation.method == "delete", operation.label == "DELETE /v1/corpora/{name}"


def fuzz(operation, things):
    """Returns the statuses of the answers."""
    statuses = set()

    @seed(0)
    @settings(
        max_examples=int(EXAMPLES or 3),
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]))
    def send(case):
        aim(case, things)
        if case.query:
            case.query.pop("wait", None)  # no worker would end it
        statuses.add(case.call_and_validate(checks=CHECKS).status_code)

    send()
    return statuses


def test_generated_requests_are_answered_within_the_schema(site):
    if site.database_url and not EXAMPLES:
        pytest.skip("The quick run is on SQLite.")
    api = site.serve("--no-worker", max_queued_jobs=10**6).api
    schema = schemathesis.openapi.from_url(str(api.base_url.join("/openapi.json")))
    operations = [found.ok() for found in schema.exclude(path="/readyz").get_all_operations()]
    things, statuses = furnish(site, api), set()
    for operation in sorted(operations, key=deleting_last):
        statuses |= fuzz(operation, things)
    assert {200, 201, 202, 204, 422} <= statuses
