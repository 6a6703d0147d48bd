import datetime
import ipaddress
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from werkzeug import Response

from language.diagnostics import EngineError
from state.backends.arguments import open_backend
from tests.support.backends import Server


def self_signed():
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), 1, now - datetime.timedelta(1), now + datetime.timedelta(1)
        )
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return certificate.public_bytes(Encoding.PEM).decode(), private.decode()


def test_both_sides_of_a_connection_are_verified(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    certificate, key = self_signed()
    (tmp_path / "server.pem").write_text(certificate + key)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cadata=certificate)
    tls.load_cert_chain(tmp_path / "server.pem")
    tls.verify_mode = ssl.CERT_REQUIRED
    server = Server(lambda request: Response("{}"), tls)

    def read(**arguments):
        backend = open_backend("http", {"address": server.url, "retry_max": 0, **arguments}, ".", str(tmp_path))
        return backend.storage("default").read()

    client = {"client_certificate_pem": certificate, "client_private_key_pem": key}
    try:
        assert read(client_ca_certificate_pem=certificate, **client) == b"{}"
        assert read(skip_cert_verification=True, **client) == b"{}"
        with pytest.raises(EngineError, match="CERTIFICATE_VERIFY_FAILED"):
            read(**client)
        with pytest.raises(EngineError, match="GET failed"):
            read(client_ca_certificate_pem=certificate)
    finally:
        server.close()
