from openapi_schema_validator import OAS30Validator

ADDRESS = {
    "type": "object",
    "properties": {key: {"type": "string"} for key in ("street", "city", "zip")},
}
USER = {
    "type": "object",
    "required": ["id"],
    "properties": {
        "id": {"type": "integer"},
        "name": {"type": "string"},
        "home": ADDRESS,
        "work": ADDRESS,
    },
}
USERS = [{"id": n, "name": f"user{n}", "home": {"city": "Oslo"}} for n in range(1600)]


def run():
    OAS30Validator({"type": "array", "items": USER}).validate(USERS)
