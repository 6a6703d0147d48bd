"""Pure functions around a provider's calls: what to propose to it, and whether its answers keep the contract.

`mark_sensitive`, `null_write_only`, `write_only_paths` and `result_faults` accept marked values. The rest don't.
"""

from providers.changes.flags import mark_sensitive, null_write_only, write_only_paths
from providers.changes.legacy import normalize_legacy
from providers.changes.objects import empty_object
from providers.changes.plan_check import plan_faults
from providers.changes.proposal import planned_data, proposed_new
from providers.changes.result_check import result_faults

__all__ = [
    "empty_object",
    "mark_sensitive",
    "normalize_legacy",
    "null_write_only",
    "plan_faults",
    "planned_data",
    "proposed_new",
    "result_faults",
    "write_only_paths",
]
