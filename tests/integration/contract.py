"""openapi.yaml, as a judge of replies."""

import re
from functools import cache

import jsonschema
import yaml

from harness import ROOT
from harness.daemon import Json, Reply

DOCUMENT = yaml.safe_load((ROOT / "openapi.yaml").read_text())
OPERATIONS = {
    (method.upper(), path): operation
    for path, item in DOCUMENT["paths"].items()
    for method, operation in item.items()
    if method != "parameters"
}


def route_of(method: str, url: str) -> tuple[str, str] | None:
    path = url.partition("?")[0]
    return next(
        (
            route
            for route in OPERATIONS
            if route[0] == method and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", route[1]), path)
        ),
        None,
    )


@cache
def _validator(route: tuple[str, str] | None, status: int) -> jsonschema.Draft202012Validator:
    responses = OPERATIONS[route]["responses"] if route else {}
    response = responses.get(str(status), {"$ref": "#/components/responses/Error"})
    if "$ref" in response:
        response = DOCUMENT["components"]["responses"][response["$ref"].rpartition("/")[2]]
    texts = {"properties": {kind: {} for kind in response["content"]}, "additionalProperties": False}
    schema: Json = response["content"].get("application/json", {"schema": texts})["schema"]
    return jsonschema.Draft202012Validator({**schema, "components": DOCUMENT["components"]})


def check_reply(method: str, url: str, reply: Reply) -> None:
    _validator(route_of(method, url), reply.status).validate(reply.body)
