"""Generated requests get no 5xx, and no answer that the OpenAPI document does not describe."""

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

from tests.support.resources import furnish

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


def fuzz(operation, things, examples, authorization):
    """Returns the statuses of the answers."""
    statuses = set()

    @seed(0)
    @settings(
        max_examples=examples,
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
        response = case.call_and_validate(checks=CHECKS, headers={"Authorization": authorization})
        statuses.add(response.status_code)

    send()
    return statuses


def fuzz_every_operation(site, api, examples):
    schema = schemathesis.openapi.from_dict(api.read("/openapi.json"))
    schema.config.update(base_url=str(api.base_url))
    operations = [found.ok() for found in schema.exclude(path="/readyz").get_all_operations()]
    things, statuses = furnish(site, api), set()
    for operation in sorted(operations, key=deleting_last):
        statuses |= fuzz(operation, things, examples, api.headers.get("authorization", ""))
    assert {200, 202, 204, 422} <= statuses


def test_a_few_generated_requests_for_each_operation(locked_site, root):
    fuzz_every_operation(locked_site, root, examples=3)


@pytest.mark.skipif(not EXAMPLES, reason="Set CASETRACE_TEST_EXAMPLES, such as to 50.")
def test_many_generated_requests_for_each_operation(site):
    api = site.serve("--no-worker", max_queued_jobs=10**6).api
    fuzz_every_operation(site, api, int(EXAMPLES))
