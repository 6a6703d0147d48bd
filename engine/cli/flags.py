"""Flags that several commands share."""

from engine.cli.command import Flag

INPUT = Flag("input", "Ask for what is missing. With false, fail instead.", default=True)
JSON = Flag("json", "Print JSON, for programs.")
AUTO_APPROVE = Flag("auto-approve", "Go ahead without asking.")
PARALLELISM = Flag("parallelism", "Run at most N operations at once.", "N")
STATE = Flag("state", "Read this state file, not the configured one.", "PATH")
VARIABLES = (
    Flag("var", "Set a variable. May be repeated.", "NAME=VALUE"),
    Flag("var-file", "Read variables from a file. May be repeated.", "PATH"),
)
LOCKING = (
    Flag("lock", "Hold the state's lock. With false, nothing stops two runs from clashing.", default=True),
    Flag("lock-timeout", "Wait this long for the lock, such as 30s.", "DURATION"),
)
