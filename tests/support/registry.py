"""A registry, network mirror and file server on loopback, over TLS."""

import hashlib
import io
import json
import ssl
import subprocess
import tempfile
import threading
import zipfile
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from engine.install.installed import this_platform
from tests.support.tools import program


class Signer:
    """GnuPG, with a home of its own."""

    def __init__(self, home):
        self.home = home

    def gpg(self, *words, data=b""):
        command = [program("gpg"), "--homedir", self.home, "--batch", "--passphrase", "", *words]
        return subprocess.run(command, input=data, capture_output=True, check=True).stdout

    def new_key(self, name, algorithm, usage="sign"):
        self.gpg("--quick-generate-key", f"<{name}@example.com>", algorithm, usage)

    def fingerprint(self, name):
        return self.gpg("--with-colons", "--list-keys", f"<{name}@example.com>").decode().split("fpr")[1].split(":")[9]

    def public(self, name):
        return self.gpg("--armor", "--export", f"<{name}@example.com>").decode()

    def sign(self, name, data, *options):
        return self.gpg("--local-user", f"<{name}@example.com>", *options, "--detach-sign", data=data)


@contextmanager
def signing():
    with tempfile.TemporaryDirectory() as home:
        try:
            yield Signer(home)
        finally:
            subprocess.run(["gpgconf", "--homedir", home, "--kill", "gpg-agent"], check=False)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name) if isinstance(name, str) else name, content)
    return buffer.getvalue()


class Registry:
    """`pages` holds, by path, a body or a list of (status, headers, body) of which the last is repeated."""

    def __init__(self, host, authority, signer):
        self.host, self.url, self.authority, self.signer = host, f"https://{host}", authority, signer
        self.pages = {"/.well-known/terraform.json": {"providers.v1": "/p/", "modules.v1": "/m"}}
        self.requests = []

    def publish(self, name, version, platforms=(), protocol="5.0", key="publisher"):
        """Returns the registry's answer about the package for this machine."""
        prefix = f"terraform-provider-{name.split('/')[1]}"
        archives = {
            platform: zipped({f"{prefix}_v{version}": f"#!/bin/sh\n# {platform}\n", "docs/é.txt": version})
            for platform in (*platforms, this_platform())
        }
        sums = "".join(
            f"{hashlib.sha256(data).hexdigest()}  {prefix}_{version}_{each}.zip\n" for each, data in archives.items()
        )
        files = f"/files/{prefix}_{version}"
        self.pages |= {f"{files}_SUMS": sums.encode(), f"{files}_SUMS.sig": self.signer.sign(key, sums.encode())}
        listed = self.pages.setdefault(f"/p/{name}/versions", {"versions": []})["versions"]
        listed.append({"version": version, "protocols": [protocol]})
        for platform, data in archives.items():
            system, architecture = platform.split("_")
            self.pages[f"{files}_{platform}.zip"] = data
            answer = self.pages[f"/p/{name}/{version}/download/{system}/{architecture}"] = {
                "protocols": [protocol],
                "os": system,
                "arch": architecture,
                "filename": f"{prefix}_{version}_{platform}.zip",
                "download_url": f"{files}_{platform}.zip",
                "shasums_url": f"{files}_SUMS",
                "shasums_signature_url": f"{files}_SUMS.sig",
                "shasum": hashlib.sha256(data).hexdigest(),
                "signing_keys": {"gpg_public_keys": [{"ascii_armor": self.signer.public("publisher")}]},
            }
        return answer

    def downloads(self):
        return [path for path, _ in self.requests if path.endswith(".zip")]


@contextmanager
def serving(folder, signer):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            registry.requests.append((self.path, self.headers.get("Authorization")))
            page = registry.pages.get(self.path.partition("?")[0], [(404, {}, b"")])
            answers = page if isinstance(page, list) else [(200, {}, page)]
            status, headers, body = answers.pop(0) if len(answers) > 1 else answers[0]
            if isinstance(body, dict):
                headers, body = headers | {"Content-Type": "application/json"}, json.dumps(body).encode()
            self.send_response(status)
            for header in ({"Content-Length": len(body)} | headers).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(_write_certificate(folder / "registry.pem"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        registry = Registry(f"127.0.0.1:{server.server_port}", str(folder / "registry.pem"), signer)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield registry
        finally:
            server.shutdown()


def _write_certificate(path):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=test"),
        datetime.now(UTC),
    )
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private)
    return path
