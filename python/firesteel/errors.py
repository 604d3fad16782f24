"""What ends a command with a message in place of a traceback."""


class CommandError(RuntimeError):
    exit_code = 1


class UsageError(CommandError):
    exit_code = 2
