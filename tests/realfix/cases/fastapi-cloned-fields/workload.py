from fastapi import FastAPI
from pydantic import BaseModel


class Address(BaseModel):
    street: str
    city: str


class Customer(BaseModel):
    name: str
    address: Address


class Line(BaseModel):
    product: str
    count: int


class Order(BaseModel):
    customer: Customer
    lines: list[Line]


def read_order(number: int):
    return None


def run():
    app = FastAPI()
    for number in range(150):
        app.get(f"/shop{number}/orders/{{number}}", response_model=Order)(read_order)
