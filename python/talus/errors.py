"""One exception for each status of the library, with the message that the program would print."""


class Error(Exception):
    """The run has failed, or a file could not be written."""


class InputError(Error, ValueError):
    """A scene, a file or an argument is wrong. Nothing has changed."""


class NotConverged(Error):
    """A step missed the tolerance, and solver.strict is set."""


BY_STATUS = {1: Error, 2: InputError, 3: NotConverged}
