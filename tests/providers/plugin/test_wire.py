import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from hypothesis import given
from hypothesis import strategies as st

from providers.plugin.certificate import new_identity
from providers.plugin.wire import MalformedMessage, Message

MESSAGE = Message(number=1, text=2, items=3)


def test_the_examples_of_the_protobuf_encoding_guide():
    assert MESSAGE.encode(number=150, text="testing") == bytes.fromhex("089601 120774657374696e67")


def test_fields_that_are_not_defined_are_skipped():
    fixed64, fixed32, high_number = "210102030405060708", "2d01020304", "a2060161"
    assert MESSAGE.decode(bytes.fromhex(f"{fixed64} {fixed32} {high_number} 0807")) == {"number": [7]}


@given(st.integers(0, 2**64 - 1), st.text(), st.lists(st.binary(max_size=300)))
def test_round_trip(number, text, items):
    fields = MESSAGE.decode(MESSAGE.encode(number=number, text=text, items=items))
    assert (fields.number("number"), fields.text("text"), list(fields.each("items"))) == (number, text, items)


@pytest.mark.parametrize("data", ["08", "0896", "1205616263", "0b", "21"])
def test_a_message_that_is_cut_short_is_refused(data):
    with pytest.raises(MalformedMessage):
        MESSAGE.decode(bytes.fromhex(data))


def test_certificates_are_valid_and_match_their_keys():
    for _ in range(50):
        pem, key = new_identity()
        certificate = x509.load_pem_x509_certificate(pem.encode())
        certificate.verify_directly_issued_by(certificate)
        assert certificate.public_key() == load_pem_private_key(key.encode(), None).public_key()
