"""The built-in functions, and what it takes to define one."""

from language.functions.catalog import lookup, names
from language.functions.framework import ArgumentError, Environment, Function, Parameter

__all__ = ["ArgumentError", "Environment", "Function", "Parameter", "lookup", "names"]
