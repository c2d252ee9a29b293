# needs: flask pyuwsgi
# newest only
import copy

import flask
from serving import serve

app = flask.Flask(__name__)


@app.get("/a/<name>")
def page(name):
    return copy.deepcopy("ok")  # => deepcopy 6 in GET /a/<name>


# uWSGI forks its workers from C, before or after it loads the application.
if __name__ == "__main__":
    command = "uwsgi --http-socket 127.0.0.1:{} --module serve_uwsgi:app --die-on-term "
    for options in ("", "--master --processes 2", "--master --threads 2 --lazy-apps"):
        serve(command + options, "/a/x", "/a/y")  # => 6 requests GET /a/<name>
