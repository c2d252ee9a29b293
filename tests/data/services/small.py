"""A Flask application, and one that has no framework."""

import time

import flask

app = flask.Flask(__name__)


@app.get("/users/<int:number>")
def user(number):
    time.sleep(0.05)
    return {"number": number}


def bare(environ, respond):
    respond("200 OK", [])
    return [b"ok"]
