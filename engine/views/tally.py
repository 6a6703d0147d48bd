"""Counts of changes, and the lines about them that other tools parse."""

from __future__ import annotations

from collections import Counter

from msgspec import Struct

from engine.plan import Plan


class Tally(Struct):
    added: int = 0
    changed: int = 0
    destroyed: int = 0
    imported: int = 0

    @classmethod
    def of_plan(cls, plan: Plan) -> Tally:
        actions = Counter([change.action for change in plan.changes if change.address.resource.mode == "managed"])
        replaced = actions["delete-then-create"] + actions["create-then-delete"]
        imported = len([change for change in plan.changes if change.importing])
        return cls(actions["create"] + replaced, actions["update"], actions["delete"] + replaced, imported)

    @property
    def planned(self) -> str:
        imports = f"{self.imported} to import, " if self.imported else ""
        return f"Plan: {imports}{self.added} to add, {self.changed} to change, {self.destroyed} to destroy."

    def applied(self, destroying: bool) -> str:
        if destroying:
            return f"Destroy complete! Resources: {self.destroyed} destroyed."
        imports = f"{self.imported} imported, " if self.imported else ""
        counts = f"{imports}{self.added} added, {self.changed} changed, {self.destroyed} destroyed"
        return f"Apply complete! Resources: {counts}."
