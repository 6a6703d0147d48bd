"""A configuration: checked blocks, with their expressions still unevaluated."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, field

from language.addresses import ModulePath, ProviderSource, Resource, Target
from language.diagnostics import Diagnostic, Source, Span
from language.syntax.nodes import Block, Body, Expression, Traversal
from language.values.constraints import Constraint
from language.values.model import EPHEMERAL, SENSITIVE, Value


class Declaration(Struct, eq=False):
    # The block's header, or a local's whole line.
    span: Span


class Condition(Declaration):
    condition: Expression
    error_message: Expression


class Variable(Declaration):
    name: str
    constraint: Constraint
    # Whether `type` was written, which decides how a `-var` is parsed.
    has_type: bool = False
    # Already converted to the constraint. None when the variable is required.
    default: Value | None = None
    description: str = ""
    sensitive: bool = False
    ephemeral: bool = False
    nullable: bool = True
    deprecated: str = ""
    validations: tuple[Condition, ...] = ()


class Local(Declaration):
    name: str
    expression: Expression


class Output(Declaration):
    name: str
    expression: Expression
    constraint: Constraint | None = None
    description: str = ""
    sensitive: bool = False
    ephemeral: bool = False
    deprecated: str = ""
    depends_on: tuple[Traversal, ...] = ()
    preconditions: tuple[Condition, ...] = ()


class Repetition(Struct, frozen=True):
    kind: Literal["count", "for_each", "enabled"]
    expression: Expression


class ProviderName(Struct, frozen=True):
    """A provider configuration as one module calls it, such as `aws.west`."""

    name: str
    alias: str = ""

    def __str__(self) -> str:
        return f"{self.name}.{self.alias}" if self.alias else self.name


class ProviderReference(Declaration):
    """`key` chooses an instance of a provider block that has `for_each`."""

    name: ProviderName
    key: Expression | None = None


class ProviderBlock(Declaration):
    name: ProviderName
    # Without the meta-arguments.
    body: Body
    repetition: Repetition | None = None
    # The deprecated argument. It is also added to the provider's requirement.
    version: str = ""


class Requirement(Declaration):
    source: ProviderSource
    # Whether the source named its registry, which tells `init` where to look.
    names_host: bool = False
    version: str = ""
    aliases: tuple[str, ...] = ()
    # Whether `required_providers` names it, as calling its functions requires.
    declared: bool = False


class Provisioner(Declaration):
    """Always `local-exec`: the others are refused."""

    body: Body
    when: Literal["create", "destroy"] = "create"
    continue_on_failure: bool = False


class ResourceBlock(Declaration):
    """A `resource`, `data` or `ephemeral` block."""

    address: Resource
    # Without the meta-arguments.
    body: Body
    # Implied by the type where it isn't written.
    provider: ProviderReference
    repetition: Repetition | None = None
    depends_on: tuple[Traversal, ...] = ()
    # None where it isn't written, since a dependent may then force it on.
    create_before_destroy: bool | None = None
    # None where it isn't written, since the state then remembers the last word on it.
    prevent_destroy: bool | None = None
    ignore_all_changes: bool = False
    ignore_changes: tuple[Traversal, ...] = ()
    replace_triggered_by: tuple[Expression, ...] = ()
    preconditions: tuple[Condition, ...] = ()
    postconditions: tuple[Condition, ...] = ()
    provisioners: tuple[Provisioner, ...] = ()
    # The `check` block that a data source is scoped to.
    check: str | None = None


class ModuleCall(Declaration):
    name: str
    source: str
    source_span: Span
    # One for each variable that the call sets.
    arguments: dict[str, Expression]
    version: str = ""
    repetition: Repetition | None = None
    depends_on: tuple[Traversal, ...] = ()
    # By the name inside the child. None where it isn't written, and default configurations are inherited.
    providers: dict[ProviderName, ProviderReference] | None = None
    # The source and version where they use variables. `load` evaluates them; after `reload`, `source` is its text.
    computed: tuple[Expression, Expression | None] | None = None
    # Whether using the child's deprecated variables and outputs goes without a warning.
    ignore_deprecations: bool = False
    # Where a missing argument is reported.
    brace: Span | None = None


class Check(Declaration):
    name: str
    assertions: tuple[Condition, ...]


class Moved(Declaration):
    """Both ends are relative to the module that holds the block."""

    source: Target
    destination: Target


class Removed(Declaration):
    source: Target
    destroy: bool = True
    provisioners: tuple[Provisioner, ...] = ()


class Import(Declaration):
    """The keys in `to` may be expressions. `path` and `resource` are the block that it names."""

    to: Expression
    path: ModulePath
    resource: Resource
    identifier: Expression | None
    identity: Expression | None = None
    repetition: Repetition | None = None
    provider: ProviderReference | None = None


class Module(Struct, eq=False):
    """One folder's files, with overrides merged. Calls of the same folder may share one."""

    # As `path.module` gives it: relative to the root module.
    folder: str
    variables: dict[str, Variable] = field(default_factory=dict)
    locals: dict[str, Local] = field(default_factory=dict)
    outputs: dict[str, Output] = field(default_factory=dict)
    resources: dict[Resource, ResourceBlock] = field(default_factory=dict)
    calls: dict[str, ModuleCall] = field(default_factory=dict)
    providers: dict[ProviderName, ProviderBlock] = field(default_factory=dict)
    # By local name, for every provider that the module mentions, in `required_providers` or not.
    requirements: dict[str, Requirement] = field(default_factory=dict)
    provider_meta: dict[str, Body] = field(default_factory=dict)
    checks: dict[str, Check] = field(default_factory=dict)
    moved: list[Moved] = field(default_factory=list)
    removed: list[Removed] = field(default_factory=list)
    # The position of the first of those for each address.
    removals: dict[Target, int] = field(default_factory=dict)
    imports: list[Import] = field(default_factory=list)
    backend: Block | None = None
    encryption: Block | None = None


class Configuration(Struct, eq=False):
    # Parents come before their children.
    modules: dict[ModulePath, Module]
    # Every file that was read, by name. With the modules' folders, it is all that a saved plan needs to load again.
    sources: dict[str, Source]
    warnings: list[Diagnostic] = field(default_factory=list)

    @property
    def root(self) -> Module:
        return self.modules[()]

    def resources(self) -> Iterator[tuple[ModulePath, ResourceBlock]]:
        for path, module in self.modules.items():
            for block in module.resources.values():
                yield path, block


def marks_of(declaration: Variable | Output) -> int:
    return declaration.sensitive * SENSITIVE | declaration.ephemeral * EPHEMERAL
