from graphql import build_schema, parse, validate

SCHEMA = build_schema("type Query { viewer: User } type User { id: ID, name: String }")
QUERY = parse("{ viewer { " + "id name " * 94 + "} }")


def run():
    return validate(SCHEMA, QUERY)
