import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from transmission_rpc import Client

FILES = [{"name": f"part{n}.iso", "length": 4096, "bytesCompleted": n} for n in range(20)]
TORRENTS = [{"id": n, "hashString": f"{n:040x}", "files": FILES} for n in range(1000)]
SESSION = {"version": "4.0.5", "rpc-version": 17}
REPLIES = {
    method: json.dumps({"result": "success", "arguments": arguments}).encode()
    for method, arguments in [("session-get", SESSION), ("torrent-get", {"torrents": TORRENTS})]
}


class Daemon(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json; charset=UTF-8")
        self.end_headers()
        self.wfile.write(REPLIES[request["method"]])


SERVER = HTTPServer(("127.0.0.1", 0), Daemon)
Thread(target=SERVER.serve_forever, daemon=True).start()
CLIENT = Client(host="127.0.0.1", port=SERVER.server_port)


def run():
    return CLIENT.get_torrents()
