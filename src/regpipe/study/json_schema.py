"""The JSON Schema of a study file, for editors. It allows the short forms that the loader takes."""

import json
from typing import Any

from regpipe.study.schema import Study


def _as_typed(schema: dict[str, Any]) -> dict[str, Any]:
    """The loader also takes a key with nothing after it, and one value in place of a list."""
    nothing = {"type": "null"}
    entries = schema.get("additionalProperties")
    if isinstance(entries, dict) and "$ref" in entries:
        schema = schema | {"additionalProperties": {"anyOf": [entries, nothing]}}
    about = {key: value for key, value in schema.items() if key in ("title", "description", "default")}
    forms = schema.get("anyOf") or [{key: value for key, value in schema.items() if key not in about}]
    filled = [form for form in forms if form != nothing]
    single = [form["items"] for form in forms if form.get("items", {}).keys() & {"enum", "const", "anyOf"}]
    return about | {"anyOf": [*filled, *single, nothing]}


def json_schema() -> str:
    schema = Study.model_json_schema()
    joins = schema["$defs"]["DataSpec"]["properties"]["join"]
    joins["items"] = {"anyOf": [joins["items"], {"type": "string"}]}
    participants = schema["properties"]["participants"]
    participants["anyOf"] = [{"$ref": participants.pop("$ref")}, {"type": ["array", "string"]}]
    for section in (schema, *schema["$defs"].values()):
        for key, value in section["properties"].items():
            if key == "models" or key not in section.get("required", ()):
                section["properties"][key] = _as_typed(value)
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema, indent=1) + "\n"
