"""Flags that several commands share."""

from engine.cli.command import Flag

INPUT = Flag("input", "Ask for what is missing. With false, fail instead.", default=True)
JSON = Flag("json", "Print JSON, for programs.")
AUTO_APPROVE = Flag("auto-approve", "Go ahead without asking.")
SHOW_SENSITIVE = Flag("show-sensitive", "Show sensitive values too.")
IGNORE_REMOTE_VERSION = Flag("ignore-remote-version", "Has no effect, as in Terraform with any backend but HCP's.")
PARALLELISM = Flag("parallelism", "Run at most N operations at once.", "N")
STATE = Flag("state", "Read this state file, not the configured one.", "PATH")
TEST_DIRECTORY = Flag("test-directory", 'Look for test files in this folder, not in "tests".', "PATH")
VARIABLES = (
    Flag("var", "Set a variable. May be repeated.", "NAME=VALUE"),
    Flag("var-file", "Read variables from a file. May be repeated.", "PATH"),
)
LOCKING = (
    Flag("lock", "Hold the state's lock. With false, nothing stops two runs from clashing.", default=True),
    Flag("lock-timeout", "Wait this long for the lock, such as 30s.", "DURATION"),
)
STATE_FILES = (
    STATE,
    Flag("state-out", "Write the state to this file, not the one that was read.", "PATH"),
    Flag("backup", 'Keep the previous state in this file. "-" keeps none.', "PATH"),
)
TARGETING = (
    Flag("target", "Work only on this address and what it needs. May be repeated.", "ADDRESS"),
    Flag("exclude", "Leave out this address and what needs it. May be repeated.", "ADDRESS"),
    Flag("target-file", "Read -target addresses from a file, one on each line.", "PATH"),
    Flag("exclude-file", "Read -exclude addresses from a file, one on each line.", "PATH"),
)
REFRESH = Flag("refresh", "Read the real objects first. With false, trust the state.", default=True)
ALLOW_DESTROY = Flag(
    "allow-destroy", "Destroy this address though the state remembers its prevent_destroy. May be repeated.", "ADDRESS"
)
# What decides the contents of a plan.
PLANNING = (
    Flag("destroy", "Destroy everything that the state holds."),
    Flag("refresh-only", "Only update the state to match the real objects."),
    REFRESH,
    Flag("replace", "Replace this object even if it is unchanged. May be repeated.", "ADDRESS"),
    *TARGETING,
    ALLOW_DESTROY,
)
# What every command that plans takes.
RUNNING = (
    *VARIABLES,
    *LOCKING,
    INPUT,
    PARALLELISM,
    Flag("concise", "Print no progress lines."),
    SHOW_SENSITIVE,
    Flag("json", "Print a stream of JSON events, for programs."),
)
