"""Requests at any age, and a recipient's server on loopback."""

import json
import threading
from contextlib import contextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

from pypdf import PdfReader

from compliance import deadlines
from compliance.requests import recording


def request(cast, subject="ana", *, days_ago=0, regime="gdpr", actor=None, **more):
    received_on = deadlines.today(cast.tenant) - timedelta(days_ago)
    return recording.record(
        subject, received_on=received_on, regime=regime, actor=actor or cast.api.actor, **more
    )


def pdf_text(content):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(BytesIO(content)).pages).split())


class Answering(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append((dict(self.headers), body))
        self.server.on_receipt(json.loads(body))
        self.send_response(self.server.status)
        self.send_header("Location", self.server.location)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Listener(ThreadingHTTPServer):
    status, location, connections = 204, "/", 0

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answering)
        self.received, self.on_receipt = [], lambda payload: None
        self.url = f"http://127.0.0.1:{self.server_port}/hook"

    def get_request(self):
        self.connections += 1
        return super().get_request()

    @property
    def last(self):
        return json.loads(self.received[-1][1])["data"]


@contextmanager
def listening(tls=None):
    with Listener() as listener:
        if tls:
            listener.socket = tls.wrap_socket(listener.socket, server_side=True)
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield listener
        finally:
            listener.shutdown()
