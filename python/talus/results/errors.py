class RunError(Exception):
    """The directory lacks what was asked for."""
