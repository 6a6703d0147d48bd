import json
import os

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.support.sandbox import REQUIRED_PROVIDERS, Rehearsal


@pytest.fixture
def rehearsal(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("GOOGLE_", "GCLOUD_", "CLOUDSDK_", "YC_", "PORTAINER_", "SCW_")):
            monkeypatch.delenv(name)
    (tmp_path / "providers.tf.json").write_text(json.dumps(REQUIRED_PROVIDERS))
    found = Rehearsal(tmp_path, monkeypatch)
    yield found
    found.close()


@pytest.fixture(scope="session")
def private_key():
    """An RSA key, and its PEM."""
    key = rsa.generate_private_key(65537, 2048)
    return key, key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()
