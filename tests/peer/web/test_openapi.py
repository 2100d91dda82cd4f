import copy
import importlib
import json
import pkgutil
import re

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from peer.web import api
from peer.web.api.openapi import PROMISED
from protocol.errors import BadInput
from tests.harness import write_files


@pytest.fixture(scope="module")
def peer(module_lab):
    hub = module_lab.ultrapeer()
    files = {"a.txt": "Heat flows through the wing.", "copy.txt": "Heat flows through the wing.", "b.md": "# Heat"}
    peer = module_lab.peer("kim", "--contribute", join=hub, shared=files, private={"diary.txt": "Heat again."})
    module_lab.ready()
    return peer


@pytest.fixture(scope="module")
def described(peer):
    return peer.api.get("/api/openapi.json")


def test_it_is_valid_openapi(peer, described):
    validate(described)
    assert described["servers"] == [{"url": peer.api.url}]


def test_it_lists_the_routes_that_are_served(described):
    modules = [importlib.import_module(f"{api.__name__}.{each.name}") for each in pkgutil.iter_modules(api.__path__)]
    routes = [route for module in modules for route in module.routes if route.path.startswith("/api/")]
    served = {(route.method.lower(), re.sub(r"{(\w+):.*}", r"{\1}", route.path)) for route in routes}
    listed = {(method, path) for path, item in described["paths"].items() for method in item.keys() - {"parameters"}}
    assert served == listed


def test_real_exchanges_fit_it(peer, described, tmp_path):
    components = copy.deepcopy(described["components"])
    for name, schema in components["schemas"].items():
        schema["additionalProperties"] = name == "Status"  # So that a field which nobody described is noticed.
    id, folder, tried = peer.search("wing")["hits"][0]["id"], str(write_files(tmp_path, {"c.txt": "Cold."})), set()

    def fits(value, schema):
        Draft202012Validator(schema | {"components": components}).validate(value)

    def exchange(route, body=None, **query):
        method, path = route.split()
        operation = described["paths"][path][method.lower()]
        schemas = {each["name"]: each["schema"] for each in operation.get("parameters", ())}
        for name, value in query.items():
            fits(value, schemas[name])
        if body:
            fits(body, operation["requestBody"]["content"]["application/json"]["schema"])
        response = peer.api.open(method, path.format(id=id), query, body)
        data, content = response.read(), operation["responses"][str(response.status)]["content"]
        tried.add(route)
        if "*/*" in content:
            return data
        fits(json.loads(data), content[response.headers.get_content_type()]["schema"])
        return json.loads(data)

    assert len(exchange("GET /api/search", q="heat", like=[id], scope="network", diverse="default")["hits"]) == 3
    assert exchange("GET /api/search", q="heat", stalls=True, fold=True)["stalls"]
    assert exchange("GET /api/complete", q="wi")["completions"] == ["wing"]
    assert exchange("GET /api/documents/{id}", q="wing")["snippet"]["highlights"]
    assert exchange("GET /api/documents/{id}/text", q="wing", first=0)["passages"]
    assert exchange("GET /api/documents/{id}/raw") == b"Heat flows through the wing."
    visits = [{"id": id, "dwell_s": 95.0, "scroll_depth": 0.9, "scroll_turns": 4, "copies": 1}]
    exchange("POST /api/feedback", {"query": "wing", "scope": "network", "shown": [id], "visits": visits})
    assert exchange("POST /api/contribute")["sent"]
    assert exchange("POST /api/folders", {"path": folder, "shared": True})["exposes"]
    exchange("POST /api/folders", {"path": folder})
    exchange("POST /api/folders/remove", {"path": folder})
    for route in ("POST /api/folders/rescan", "GET /api/folders", "GET /api/status", "GET /api/openapi.json"):
        exchange(route)
    assert tried == PROMISED.keys()


def test_the_stated_limits_are_the_server_s(peer, described):
    for parameter in described["paths"]["/api/search"]["get"]["parameters"]:
        if "maximum" in parameter["schema"]:
            with pytest.raises(BadInput, match=parameter["name"]):
                peer.search("heat", **{parameter["name"]: parameter["schema"]["maximum"] + 1})
