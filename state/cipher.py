"""How stored bytes are protected. `state.encryption` has the ciphers that encrypt."""

from __future__ import annotations

from state.errors import StateError


def missing_key(name: str) -> StateError:
    return StateError(
        "Encrypted, and there is no key",
        f"{name} is encrypted. Give its key in an encryption block, or in TF_ENCRYPTION.",
    )


class Cipher:
    """Leaves everything in clear."""

    def seal(self, data: bytes) -> bytes:
        """If `data` is one line, so is the result."""
        return data

    def seal_state(self, data: bytes, serial: int, lineage: str) -> bytes:
        return data

    def unseal(self, data: bytes, name: str) -> bytes:
        if b'"encryption_version"' in data[-40:]:
            raise missing_key(name)
        return data

    def accepting_clear(self) -> Cipher:
        """For a file that the user hands in, which needn't be encrypted."""
        return self

    def is_current(self, data: bytes) -> bool:
        """Whether `data` is sealed as it would be now, rather than by a fallback method."""
        return True


CLEAR = Cipher()
