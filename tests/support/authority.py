"""An RFC 3161 time-stamp authority on loopback, made of `openssl ts`."""

import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

CONFIG = """
[tsa]
default_tsa = ours
[ours]
serial = serial
signer_cert = tsa.pem
signer_key = tsa.key
signer_digest = sha256
default_policy = 1.2.3.4.1
digests = sha256
ess_cert_id_alg = sha256
"""


class Authority:
    def __init__(self, folder):
        self.folder, self.roots, self.down = folder, folder / "root.pem", False
        (folder / "tsa.cnf").write_text(CONFIG)
        new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        self.openssl(f"{new} -subj /CN=root -keyout root.key -out root.pem")
        self.openssl(
            f"{new} -subj /CN=tsa -keyout tsa.key -out tsa.pem -CA root.pem -CAkey root.key "
            "-addext basicConstraints=CA:FALSE -addext extendedKeyUsage=critical,timeStamping"
        )

    def openssl(self, arguments):
        return subprocess.run(
            ["openssl", *arguments.split()], cwd=self.folder, capture_output=True, check=True
        ).stdout

    @contextmanager
    def serving(self):
        authority = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                (authority.folder / "query").write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
                self.send_response(503 if authority.down else 200)
                self.end_headers()
                self.wfile.write(authority.openssl("ts -reply -config tsa.cnf -queryfile query"))

            def log_message(self, *arguments):
                pass

        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}/"
            finally:
                server.shutdown()
