"""Emulated clouds that speak the real APIs' wire formats. Nothing here imports a driver."""

from providers.sandbox.sandbox import Sandbox

__all__ = ["Sandbox"]
