"""The request log that TF_LOG turns on. It has no headers, queries or bodies, so it holds no secrets."""

from __future__ import annotations

import os
import sys
import time


def log_request(api: str, method: str, path: str, status: int, seconds: float) -> None:
    level = os.environ.get("TF_LOG_PROVIDER") or os.environ.get("TF_LOG", "")
    if level.upper() in ("", "OFF", "ERROR", "WARN", "INFO"):
        return
    moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    line = f"{moment} [DEBUG] {api}: {method} {path}: {status or 'no reply'} in {seconds * 1000:.0f} ms\n"
    if target := os.environ.get("TF_LOG_PATH"):
        try:
            with open(target, "a", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as log:
                log.write(line)
            return
        except OSError as cause:
            # Raising would lose the reply to a request that has taken effect.
            line = f"TF_LOG_PATH: {cause.strerror}. {line}"
    sys.stderr.write(line)
