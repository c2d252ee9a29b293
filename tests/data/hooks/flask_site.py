# needs: flask opentelemetry-sdk opentelemetry-instrumentation-flask
import copy

from flask import Blueprint, Flask, Response
from opentelemetry import trace
from opentelemetry.instrumentation.flask import FlaskInstrumentor
from opentelemetry.sdk.trace import TracerProvider

app, users = Flask(__name__), Blueprint("users", __name__, url_prefix="/users")


@users.get("/<int:number>")
def user(number):
    return copy.deepcopy("ok")  # => deepcopy 2 in GET /users/<int:number>


@app.get("/rows")
def rows():
    return Response(copy.deepcopy("row") for _ in range(3))  # => deepcopy 3 in GET /rows


@app.post("/<action>")
def act(action):
    return "ok"


def answering_early(inner):
    return lambda environ, start: (Response() if environ["QUERY_STRING"] else inner)(environ, start)


app.register_blueprint(users)
app.wsgi_app = answering_early(app.wsgi_app)
trace.set_tracer_provider(TracerProvider())
FlaskInstrumentor().instrument_app(app)
client = app.test_client()
for page in ("/users/1", "/users/2", "/users/3?early"):  # => 3 requests GET /users/<int:number>
    client.get(page)
client.post("/rows")  # => 1 request POST /<action>
client.get("/absent/")  # => 1 request GET (no route)
response = client.get("/rows")  # => 1 request GET /rows
copy.deepcopy(1)  # => deepcopy 1
assert response.text == "rowrowrow"
