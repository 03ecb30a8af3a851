"""Schemathesis against the served schema. FUZZ_EXAMPLES=200 is the long form."""

import os
import subprocess
import sys
from pathlib import Path

from drf_spectacular.validation import validate_schema


def test_the_schema_is_valid_openapi(acme):
    schema = acme.api.read("schema")
    validate_schema(schema)
    assert all(operation["summary"] for path in schema["paths"].values() for operation in path.values())


def test_no_generated_request_gets_a_server_error(own_stack, tmp_path):
    api = own_stack.start().api("fuzzed")
    options = {
        "--header": f"Authorization: {api.headers['Authorization']}",
        "--checks": "not_a_server_error,response_schema_conformance",
        "--phases": "fuzzing",
        "--max-examples": os.environ.get("FUZZ_EXAMPLES", "5"),
        "--request-timeout": "60",
        "--suppress-health-check": "all",
        "--seed": "1",
    }
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{own_stack.url}/v1/schema"]
    command += [part for option in options.items() for part in option]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stdout[-8000:] + own_stack.log.read_text()[-4000:]
