"""The OpenAPI schema: its examples work, and no request made from it breaks the server."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.toy import TITLES

EXAMPLES = 8


@pytest.mark.parametrize("which", ["server", "keyed"])
def test_every_example_works(request, which):
    client = request.getfixturevalue(which).client
    schema = client.get("/openapi.json")
    assert any(title in schema.text for title in TITLES.values()) == (which == "server")
    posted = {path: each["post"] for path, each in schema.json()["paths"].items() if "post" in each}
    assert len(posted) == 3
    for path, operation in posted.items():
        for example in operation["requestBody"]["content"]["application/json"]["examples"].values():
            key = {"Authorization": "Bearer sesame"}
            response = client.post(path, json=example["value"], headers=key)
            assert response.status_code == 200 and '"items":[{' in response.text


@pytest.mark.parametrize("mode", list(GenerationMode))
def test_no_generated_request_gets_a_server_error(server, mode):
    schema = schemathesis.openapi.from_dict(server.client.get("/openapi.json").json())
    for operation in (each.ok() for each in schema.get_all_operations()):
        if mode.is_negative and not operation.body:
            continue

        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode))
        def send(case):
            response = case.call(server.url, proxies={"http": ""})
            case.validate_response(response, [not_a_server_error, response_schema_conformance])

        send()
