"""The provider `terraform.io/builtin/terraform`: `terraform_data` and `terraform_remote_state`."""

from providers.builtin.provider import BuiltinProvider
from providers.builtin.remote_state import RemoteStateReader

__all__ = ["BuiltinProvider", "RemoteStateReader"]
