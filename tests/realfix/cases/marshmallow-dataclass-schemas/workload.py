from dataclasses import dataclass

from marshmallow_dataclass import class_schema


@dataclass
class Address:
    street: str
    city: str


@dataclass
class User:
    name: str
    age: int
    home: Address


def run():
    data = {"name": "a", "age": 30, "home": {"street": "b", "city": "c"}}
    return [class_schema(User)().load(data) for _ in range(300)]
