"""Teaches drf-spectacular to read our endpoints' annotations."""

import inspect
import re
from functools import cache
from http import HTTPStatus
from typing import Any

import msgspec
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ComponentRegistry, ResolvedComponent

from ledger import ids
from ledger.http import problems
from ledger.http.routes import Endpoint, Progress, endpoints
from ledger.models.calls import Job

BINARY = {"schema": {"type": "string", "format": "binary"}}


class EndpointSchema(AutoSchema):
    def get_operation(
        self, path: str, path_regex: str, path_prefix: str, method: str, registry: ComponentRegistry
    ) -> dict[str, Any]:
        for name, component in _described()[1].items():
            registry.register_on_missing(ResolvedComponent(name, ResolvedComponent.SCHEMA, component, name))
        view: Any = self.view
        found: Endpoint = view.endpoints[method.lower()]
        summary, _, description = inspect.cleandoc(found.handler.__doc__ or "").partition("\n\n")
        operation = {
            "operationId": "_".join([method.lower(), *re.findall(r"\w+", path)[1:]]),
            "tags": [path.split("/")[2]],
            "summary": summary,
            "description": f"{description}\n\nRoles: {', '.join(sorted(found.roles))}.".strip(),
            "parameters": self._parameters(path, found),
            "responses": self._responses(found),
            "security": [{"key": []}],
        }
        if body := found.hints.get("body"):
            content = {"application/octet-stream": BINARY} if body is bytes else self._content(body)
            operation["requestBody"] = {"required": True, "content": content}
        return operation

    def _parameters(self, path: str, found: Endpoint) -> list[dict[str, Any]]:
        id_schema = {"type": "string", "pattern": f"^{ids.PATTERN}$"}
        names = re.findall(r"{(\w+)}", path)
        parameters = [{"name": name, "in": "path", "required": True, "schema": id_schema} for name in names]
        for field in _query_fields(found):
            schema = self._schema(field.type)
            parameters.append(
                {"name": field.encode_name, "in": "query", "required": field.required, "schema": schema}
            )
        if found.writes or "idempotency_key" in found.hints:
            parameters.append({"name": "Idempotency-Key", "in": "header", "schema": {"type": "string"}})
        return parameters

    def _responses(self, found: Endpoint) -> dict[str, Any]:
        content = {found.answers: BINARY} if isinstance(found.answers, str) else self._content(found.answers)
        responses = {"200": {"description": HTTPStatus.OK.phrase, "content": content}}
        if Job in (found.hints["return"], *getattr(found.hints["return"], "__args__", ())):
            responses["202"] = {
                "description": "Still running: GET the Location.",
                "content": self._content(Progress),
            }
        refused = self._content(problems.Problem, problems.MEDIA_TYPE)
        return responses | {"default": {"description": "Refused, with the cause.", "content": refused}}

    def _content(self, annotation: Any, media_type: str = "application/json") -> dict[str, Any]:
        return {media_type: {"schema": self._schema(annotation)}}

    def _schema(self, annotation: Any) -> dict[str, Any]:
        return _described()[0][annotation]


@cache
def _described() -> tuple[dict[Any, dict[str, Any]], dict[str, Any]]:
    """Each API type's schema, and their components. Made in one go, so that namesakes get distinct names."""
    annotations: list[Any] = [Progress, problems.Problem]
    for found in (found for methods in endpoints.values() for found in methods.values()):
        annotations += [found.hints.get("body"), *(field.type for field in _query_fields(found))]
        annotations += [] if isinstance(found.answers, str) else [found.answers]
    schemas, components = msgspec.json.schema_components(
        annotations, ref_template="#/components/schemas/{name}"
    )
    return dict(zip(annotations, schemas, strict=True)), components


def _query_fields(found: Endpoint) -> tuple[msgspec.structs.FieldInfo, ...]:
    return msgspec.structs.fields(found.hints["query"]) if "query" in found.hints else ()
