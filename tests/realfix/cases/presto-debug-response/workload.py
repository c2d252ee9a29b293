import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from prestodb.dbapi import connect

ROWS = [[n, f"customer {n}", n / 7, n / 3, n / 11] for n in range(10000)]
HEAD = {"id": "1", "infoUri": "", "stats": {}}
PAGE = json.dumps({**HEAD, "data": ROWS, "columns": []}).encode()


class Coordinator(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(PAGE)


SERVER = HTTPServer(("127.0.0.1", 0), Coordinator)
Thread(target=SERVER.serve_forever, daemon=True).start()


def run():
    cursor = connect(host="127.0.0.1", port=SERVER.server_port, user="test").cursor()
    for _ in range(10):
        cursor.execute("SELECT * FROM orders")
        cursor.fetchall()
