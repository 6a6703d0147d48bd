"""Every command, by name. A command's module is imported only when it is used."""

from __future__ import annotations

from importlib import import_module

from engine.cli.command import Command

SUMMARIES = {
    "init": "Install providers and modules, and set up the backend",
    "validate": "Check the configuration, without variables or state",
    "plan": "Show what would change, and why",
    "apply": "Make the changes",
    "destroy": "Destroy what the state holds",
    "completion": "Print the script that completes commands in a shell",
    "console": "Evaluate expressions against the configuration and state",
    "fmt": "Rewrite files in the standard layout",
    "force-unlock": "Release a lock that another run left behind",
    "get": "Install modules",
    "graph": "Print the dependency graph as DOT or Mermaid",
    "import": "Bring an existing object into the state",
    "output": "Print the root module's outputs",
    "providers": "List the providers in use, and what serves each",
    "providers lock": "Record providers' checksums in the lock file",
    "providers mirror": "Copy providers into a folder that serves as a mirror",
    "providers schema": "Print the providers' schemas as JSON",
    "refresh": "Update the state to match the real objects",
    "sandbox delete": "Delete an object behind the engine's back",
    "sandbox exhaust": "Run out of capacity or quota",
    "sandbox fail": "Make requests fail with 429, 5xx or a dropped connection",
    "sandbox grow": "Grow an autoscaled pool, as its autoscaler would",
    "sandbox list": "List what exists in the sandbox",
    "sandbox preempt": "Take a TPU request's nodes away",
    "sandbox restore": "End all shortages and failing requests",
    "sandbox serve": "Serve the sandbox's APIs on loopback",
    "show": "Show the state or a saved plan, as text, JSON, Markdown or HTML",
    "state diff": "Show what changed between two snapshots",
    "state history": "List the state's earlier snapshots",
    "state list": "List the objects in the state",
    "state mv": "Give objects another address",
    "state pull": "Print the state file",
    "state push": "Replace the state with a file",
    "state replace-provider": "Hand objects to another provider",
    "state rm": "Forget objects without destroying them",
    "state rollback": "Go back to an earlier snapshot",
    "state show": "Show one object in the state",
    "taint": "Mark an object for replacement",
    "test": "Run the module's .tftest.hcl files",
    "untaint": "Take back an object's mark for replacement",
    "version": "Print the version, and the Terraform release that it matches",
    "why": "Explain an object's planned change, and list what depends on it",
    "workspace delete": "Delete a workspace",
    "workspace list": "List the workspaces",
    "workspace new": "Create a workspace and select it",
    "workspace select": "Select a workspace",
    "workspace show": "Print the selected workspace's name",
}
MAIN_COMMANDS = ("init", "validate", "plan", "apply", "destroy")
GROUPS = {
    "sandbox": "Look at, serve or disturb the emulated clouds",
    "state": "Inspect or edit the state",
    "workspace": "Keep several states for one configuration",
}
ALIASES = {"state ls": "state list", "state move": "state mv", "state remove": "state rm"}
# Terraform's or OpenTofu's commands that are refused, with what to do instead.
UNSUPPORTED = {
    "env": 'Use "engine workspace".',
    "login": "Set TF_TOKEN_<host>, or add a credentials block to the CLI configuration file.",
    "logout": "Remove the host's credentials from the CLI configuration file.",
    "metadata": "The functions are those that Terraform and OpenTofu document.",
    "modules": '"engine show -json" of a saved plan lists the module calls under "configuration".',
    "query": '"engine import ID" finds an object and writes its configuration.',
    "stacks": "Stacks run only on HCP Terraform.",
    "state identities": '"engine show -json" has the identity of each object.',
}


def load(name: str) -> Command:
    """`state replace-provider` is `COMMAND` in `engine.cli.state_replace_provider`."""
    module = "import_" if name == "import" else name.replace(" ", "_").replace("-", "_")
    command: Command = import_module(f"engine.cli.{module}").COMMAND
    return command


def subcommands(group: str) -> dict[str, str]:
    """The summary of each command that is one word longer than `group`, by that word. "" is the top level."""
    named = (name.rpartition(" ") for name in sorted(SUMMARIES | GROUPS))
    return {word: (SUMMARIES | GROUPS)[above + space + word] for above, space, word in named if above == group}
