"""Fresh ids and the time of day, as Terraform spells them."""

import os
import time


def new_uuid() -> str:
    """All 128 bits are random: unlike `uuid4`, it has no version digit."""
    digits = os.urandom(16).hex()
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


def utc_time(moment: float | None = None) -> str:
    """A Unix time, or else the present, in RFC 3339."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))
