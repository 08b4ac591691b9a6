class OsmoError(Exception):
    """An expected failure, told in a line or two: the place, the cause and the remedy."""
