"""A plan: what would change, and why."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeAlias

from msgspec import Struct, field

from language.addresses import InstanceAddress, ProviderAddress, Resource, Target
from language.diagnostics import Span
from language.values.model import NULL, Path, Value
from providers.schema import Schema
from state.snapshot import Snapshot, StoredOutput

if TYPE_CHECKING:
    from engine.config.model import Configuration
    from engine.graph.model import Graph

Action: TypeAlias = Literal[
    "no-op", "create", "read", "update", "delete-then-create", "create-then-delete", "delete", "forget"
]
REPLACEMENTS = ("delete-then-create", "create-then-delete")
OutputAction: TypeAlias = Literal["no-op", "create", "update", "delete"]
DeferralReason: TypeAlias = Literal[
    "instance_count_unknown", "provider_config_unknown", "absent_prereq", "deferred_prereq"
]
# By `schema_key`.
Schemas: TypeAlias = Mapping[tuple[str, str, str], Schema]
CheckStatus: TypeAlias = Literal["pass", "fail", "error", "unknown"]


class PlanOptions(Struct, frozen=True, kw_only=True):
    mode: Literal["normal", "destroy", "refresh-only"] = "normal"
    refresh: bool = True
    targets: tuple[Target, ...] = ()
    excludes: tuple[Target, ...] = ()
    replace: tuple[Target, ...] = ()
    allow_destroy: tuple[Target, ...] = ()
    # The file that gets configuration for the `import` blocks that have none.
    generate_config_out: str = ""

    @property
    def conflict(self) -> str:
        """Why these options can't be used together, if they can't."""
        if self.mode == "refresh-only" and not self.refresh:
            return "-refresh-only with -refresh=false would do nothing."
        if self.targets and self.excludes:
            return "-target and -exclude can't be used together."
        if self.replace and self.mode != "normal":
            return f"-replace and -{self.mode} can't be used together."
        return ""


class Importing(Struct, frozen=True):
    identifier: str
    identity: Value = NULL
    generated_config: str = ""


class Change(Struct, gc=False):
    """What happens to one object. `before` and `after` carry their SENSITIVE marks, the schema's included."""

    address: InstanceAddress
    provider: ProviderAddress
    schema: Schema
    action: Action
    before: Value
    after: Value
    # Terraform's `action_reason`, such as "replace_because_tainted".
    reason: str = ""
    replace_paths: Sequence[Path] = ()
    # Set when the object has moved.
    previous_address: InstanceAddress | None = None
    importing: Importing | None = None
    # The provider's own reason for a replacement, and what the change will cost.
    replace_because: str = ""
    consequences: Sequence[str] = ()
    # The instance whose change set off `replace_triggered_by`.
    triggered_by: InstanceAddress | None = None
    private: bytes = b""
    before_identity: Value = NULL
    after_identity: Value = NULL
    # Whether the provider has validated the very arguments that the apply will give it.
    validated: bool = False


class OutputChange(Struct, frozen=True):
    """A root output. The values are unmarked."""

    name: str
    action: OutputAction
    before: Value
    after: Value
    before_sensitive: bool = False
    after_sensitive: bool = False


class Deferral(Struct, frozen=True):
    """Work left to a later round: a whole module call, every instance of a resource, or one instance."""

    address: Target
    reason: DeferralReason
    # The same for people, as a clause: "its for_each is not known yet".
    explanation: str
    span: Span | None = None


class CheckResult(Struct):
    """The conditions of one configuration object. `instances` is None while it isn't known which there are."""

    kind: Literal["resource", "output_value", "check", "var"]
    # Without instance keys, such as `module.a.output.b`.
    address: str
    # Each instance's address, with its status and the messages of its failed conditions.
    instances: dict[str, tuple[CheckStatus, list[str]]] | None = None

    @property
    def status(self) -> CheckStatus:
        return "unknown" if self.instances is None else worst({status for status, _ in self.instances.values()})


def worst(statuses: Collection[CheckStatus]) -> CheckStatus:
    worst_first: tuple[CheckStatus, ...] = ("error", "fail", "unknown")
    return next((status for status in worst_first if status in statuses), "pass")


class Plan(Struct, eq=False, dict=True):
    graph: Graph
    options: PlanOptions
    # The root variables that were given a value. A saved plan lacks the ephemeral ones.
    variables: dict[str, Value]
    # RFC 3339: the value of `plantimestamp()`.
    timestamp: str
    # The state as stored, which must not have moved on by the time of the apply.
    stored_state: Snapshot
    # The same after recovery, moves, imports and refresh, with data sources read: where the apply starts.
    prior_state: Snapshot
    # In address order, no-ops included. Data sources are here only when they are read during apply.
    changes: list[Change] = field(default_factory=list)
    # What refresh found changed ("update") or gone ("delete").
    drift: list[Change] = field(default_factory=list)
    outputs: list[OutputChange] = field(default_factory=list)
    # By address: the known outputs of child modules in which something else is unknown. The apply keeps these.
    module_outputs: dict[str, Value] = field(default_factory=dict)
    deferred: list[Deferral] = field(default_factory=list)
    checks: list[CheckResult] = field(default_factory=list)
    # The schema of every type in the configuration or the state, by `schema_key`.
    schemas: dict[tuple[str, str, str], Schema] = field(default_factory=dict)
    # For a plan that was saved: the ephemeral variables that need their values again, and why it can't be applied here.
    withheld: Sequence[str] | None = None
    objection: str = ""

    @property
    def configuration(self) -> Configuration:
        return self.graph.configuration

    @cached_property
    def relevant_attributes(self) -> list[tuple[InstanceAddress, Path]]:
        """The resource attributes that changes and outputs derive from. A normal plan shows drift only in these."""
        from engine.planning.relevance import relevant_attributes

        return relevant_attributes(self)

    @property
    def has_changes(self) -> bool:
        """Whether applying it would do anything."""
        if self.options.mode == "refresh-only" and self.drift:
            return True
        return any(
            change.action != "no-op" or change.importing or change.previous_address for change in self.changes
        ) or any(output.action != "no-op" for output in self.outputs)

    @property
    def is_applyable(self) -> bool:
        """Whether programs are told that there are changes. In a refresh-only plan, a move alone is none."""
        if self.options.mode == "refresh-only":
            return any(each.action != "no-op" for each in self.drift) or any(
                output.action != "no-op" for output in self.outputs
            )
        return self.has_changes


class Outcome(Struct):
    """What an apply did. A replacement counts as one added and one destroyed."""

    added: int = 0
    changed: int = 0
    destroyed: int = 0
    imported: int = 0
    forgotten: int = 0
    outputs: dict[str, StoredOutput] = field(default_factory=dict)


def schema_key(provider: ProviderAddress, resource: Resource) -> tuple[str, str, str]:
    return str(provider.source), resource.mode, resource.type
