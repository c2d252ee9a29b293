import jsonschema

DEFINITIONS = {
    f"part{n}": {"type": "object", "properties": {"size": {"type": "integer"}}} for n in range(40)
}
SCHEMA = {"definitions": DEFINITIONS, "type": "array", "items": {"$ref": "#/definitions/part7"}}
PARTS = [{"size": n} for n in range(3600)]


def run():
    jsonschema.Draft7Validator(SCHEMA).validate(PARTS)
