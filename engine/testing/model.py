"""A test file: checked blocks, with their expressions still unevaluated."""

from __future__ import annotations

from msgspec import Struct, field

from engine.config.model import (
    Condition,
    Declaration,
    ModuleCall,
    ProviderBlock,
    ProviderName,
    ProviderReference,
    Variable,
)
from engine.plan import PlanOptions
from language.addresses import Mode, Target
from language.diagnostics import Span
from language.syntax.nodes import Expression


class Replacement(Declaration):
    """What a mock or override puts in place of a provider's answer, or of a module's outputs."""

    values: Expression | None
    during_plan: bool


class Mock(Declaration):
    defaults: dict[tuple[Mode, str], Replacement] = field(default_factory=dict)
    overrides: dict[Target, Replacement] = field(default_factory=dict)


class RunBlock(Declaration, kw_only=True):
    name: str
    applies: bool
    options: PlanOptions
    variables: dict[str, Expression]
    # The module to run in place of the root module.
    helper: ModuleCall | None
    state_key: str
    # By the name inside the module. None where it isn't written, and all the file's providers are passed on.
    providers: dict[ProviderName, ProviderReference] | None
    overrides: dict[Target, Replacement]
    assertions: tuple[Condition, ...]
    # Addresses such as `var.size`, each with the place where it is written.
    expected_failures: dict[str, Span]
    # The whole block.
    text: str


class TestFile(Struct, eq=False):
    name: str
    # Whether it is in the test folder, whose variables files then apply to it.
    is_in_test_folder: bool
    runs: dict[str, RunBlock] = field(default_factory=dict)
    variables: dict[str, Expression] = field(default_factory=dict)
    declared: dict[str, Variable] = field(default_factory=dict)
    providers: dict[ProviderName, ProviderBlock | Mock] = field(default_factory=dict)
    overrides: dict[Target, Replacement] = field(default_factory=dict)
