from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import httplib2


class Locked(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response_only(401)
        self.send_header("WWW-Authenticate", "Basic " + "\xa0" * 810 + "realm")
        self.end_headers()


SERVER = HTTPServer(("127.0.0.1", 0), Locked)
Thread(target=SERVER.serve_forever, daemon=True).start()


def run():
    with suppress(httplib2.MalformedHeader):
        httplib2.Http(proxy_info=None).request(f"http://127.0.0.1:{SERVER.server_port}/")
