"""How stored bytes are protected. `state.encryption` has the ciphers that encrypt."""

from __future__ import annotations


class Cipher:
    """Leaves everything in clear."""

    encrypts = False

    def seal(self, data: bytes) -> bytes:
        """If `data` is one line, so is the result."""
        return data

    def seal_state(self, data: bytes, serial: int, lineage: str) -> bytes:
        return data

    def unseal(self, data: bytes, name: str) -> bytes:
        return data

    def is_current(self, data: bytes) -> bool:
        """Whether `data` is sealed as it would be now, rather than by a fallback method."""
        return True


CLEAR = Cipher()
