"""Keeping the credentials in URLs out of messages."""

from __future__ import annotations

import re


def without_secrets(text: str) -> str:
    """Text whose URLs have lost their user, password and query, `ref` aside."""
    text = re.sub(r"(?<=://)[^/\s]*@", "", text)
    return re.sub(r"""([?&](?!ref=)[\w.-]+=)[^&\s"']+""", r"\1…", text)
