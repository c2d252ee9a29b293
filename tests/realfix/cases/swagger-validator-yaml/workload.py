import json
from pathlib import Path

from swagger_spec_validator import validate_spec_url

OPERATION = {"get": {"summary": "List the things", "responses": {"200": {"description": "Found"}}}}
SPEC = {
    "swagger": "2.0",
    "info": {"title": "Shop", "version": "1"},
    "paths": {f"/things{n}": OPERATION for n in range(30)},
}
FILE = Path("swagger.json").resolve()
FILE.write_text(json.dumps(SPEC, indent=2))


def run():
    for _ in range(2):
        validate_spec_url(FILE.as_uri())
