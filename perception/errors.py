"""The one error that users are meant to read."""


class InputError(Exception):
    """Bad input or set-up. The message names the file, the place and the cause, and says what to do."""
