"""One small interface to a tab of Chromium or of Firefox, with real clicks and keys.

Playwright drives only its own build of Firefox, so that one is spoken to in Marionette, its
built-in WebDriver protocol: `LENGTH:[0, id, command, parameters]` over a local socket.
"""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from browser import chromium

FIREFOX = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
PATIENCE_SECONDS = 60

FIND = """(selector, text) => [...document.querySelectorAll(selector)]
    .filter((node) => node.getClientRects().length && node.textContent.includes(text))"""
WATCH = """() => {
    window.faults = [];
    addEventListener("error", (event) => faults.push(event.message));
}"""


class Tab:
    def settle(self):
        """Waits until the page has been drawn, and has reacted to that."""
        self.js(
            "() => new Promise((end) => requestAnimationFrame(() => requestAnimationFrame(end)))"
        )
        assert not self.js("() => window.faults")

    def open(self, path, width=1280, height=900):
        self.resize(width, height)
        self.goto("about:blank")
        self.goto(path.as_uri())
        self.js(WATCH)
        self.settle()

    def each(self, selector, expression, text=""):
        """The expression, for each visible `node` that has the text."""
        return self.js(f"(s, t) => ({FIND})(s, t).map((node) => {expression})", selector, text)

    def texts(self, selector, text=""):
        return self.each(selector, "node.textContent", text)

    def text(self, selector):
        return " ".join(self.texts(selector))

    def boxes(self, selector, text=""):
        return self.each(selector, "node.getBoundingClientRect().toJSON()", text)

    def click(self, selector, text="", index=0):
        self.js(
            f"(s, t, i) => ({FIND})(s, t).at(i).scrollIntoView({{block: 'nearest'}})",
            *(selector, text, index),
        )
        box = self.boxes(selector, text)[index]
        self.click_at(box["x"] + min(box["width"] / 2, 20), box["y"] + box["height"] / 2)
        self.settle()

    def press(self, *keys):
        self.send_keys(keys)
        self.settle()

    def back(self):
        self.js(
            "() => new Promise((end) => "
            "{ addEventListener('popstate', () => end(), {once: true}); history.back(); })"
        )
        self.settle()


class ChromiumTab(Tab):
    def __init__(self, page):
        self.page, self.goto, self.click_at = page, page.goto, page.mouse.click
        self.reload = page.reload

    def js(self, function, *arguments):
        return self.page.evaluate(f"(all) => ({function})(...all)", list(arguments))

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def send_keys(self, keys):
        for key in keys:
            self.page.keyboard.press(key)


class FirefoxTab(Tab):
    def __init__(self, connection):
        self.stream = connection.makefile("rwb")
        self.receive()  # its greeting
        self.ask("NewSession", capabilities={})

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def ask(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result

    def js(self, function, *arguments):
        script = f"return ({function})(...arguments)"
        return self.ask("ExecuteScript", script=script, args=arguments)["value"]

    def goto(self, url):
        self.ask("Navigate", url=url)

    def reload(self):
        self.ask("Refresh")

    def resize(self, width, height):
        """Its window is never narrower than about 450 pixels."""
        self.ask("SetWindowRect", width=width, height=height)

    def click_at(self, x, y):
        steps = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.ask("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def send_keys(self, keys):
        codes = {"Tab": 4, "Enter": 6, "Escape": 12, "ArrowUp": 19, "ArrowDown": 21}
        values = [chr(0xE000 + codes[key]) if key in codes else key for key in keys]
        steps = [{"type": kind, "value": key} for key in values for kind in ("keyDown", "keyUp")]
        self.ask("PerformActions", actions=[{"type": "key", "id": "keys", "actions": steps}])


@contextmanager
def chromium_tab():
    with chromium() as browser:
        yield ChromiumTab(browser.new_page())


@contextmanager
def firefox_tab():
    with tempfile.TemporaryDirectory() as home:
        Path(home, "user.js").write_text('user_pref("marionette.port", 0);\n')  # any free one
        command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", home]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        firefox = subprocess.Popen(command, env={**os.environ, "HOME": home}, **quiet)
        try:
            port, deadline = Path(home, "MarionetteActivePort"), time.time() + PATIENCE_SECONDS
            while not (port.exists() and port.read_text()):
                assert firefox.poll() is None and time.time() < deadline, "Firefox did not start"
                time.sleep(0.1)
            address = ("127.0.0.1", int(port.read_text()))
            with socket.create_connection(address, PATIENCE_SECONDS) as connection:
                yield FirefoxTab(connection)
        finally:
            firefox.terminate()
            firefox.wait()
