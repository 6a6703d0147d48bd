"""A Terraform-compatible plan/apply engine. These names are its Python API: see docs/python-api.md."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.events import Event, Finished, Progress, Provisioning, Started, Stopping, Warned
    from engine.plan import Change, Deferral, Outcome, OutputChange, Plan, PlanOptions
    from engine.project import Project
    from language.address_parsing import parse_instance, parse_target
    from language.diagnostics import Diagnostic, EngineError
    from language.values.json_codec import to_plain

__all__ = [
    "Change",
    "Deferral",
    "Diagnostic",
    "EngineError",
    "Event",
    "Finished",
    "Outcome",
    "OutputChange",
    "Plan",
    "PlanOptions",
    "Progress",
    "Project",
    "Provisioning",
    "Started",
    "Stopping",
    "Warned",
    "parse_instance",
    "parse_target",
    "to_plain",
]
_HOMES = (
    "engine.events",
    "engine.plan",
    "engine.project",
    "language.address_parsing",
    "language.diagnostics",
    "language.values.json_codec",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Every command imports this package, and most need little of it."""
        if name not in __all__:
            raise AttributeError(f"module 'engine' has no attribute '{name}'")
        return next(vars(module)[name] for module in map(import_module, _HOMES) if name in vars(module))
