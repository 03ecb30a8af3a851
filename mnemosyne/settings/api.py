"""The API under /v1."""

from mnemosyne.settings.base import env

CALLS_PER_MINUTE = env.int("MNEMOSYNE_CALLS_PER_MINUTE", 120_000)
METRICS_TOKEN = env.str("MNEMOSYNE_METRICS_TOKEN", "")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["ledger.http.callers.BearerKey"],
    "DEFAULT_THROTTLE_CLASSES": ["ledger.http.callers.CallsPerMinute"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "ledger.http.callers.AnyAccept",
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "ledger.http.schema.EndpointSchema",
    "DEFAULT_PARSER_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "EXCEPTION_HANDLER": "ledger.http.problems.from_exception",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Mnemosyne",
    "VERSION": "1",
    "DESCRIPTION": "Subject ids and text travel in bodies only. Errors are RFC 9457 problem documents.",
    "OAS_VERSION": "3.1.0",
    "APPEND_COMPONENTS": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    "POSTPROCESSING_HOOKS": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}
