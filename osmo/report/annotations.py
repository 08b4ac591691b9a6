"""GitHub Actions' workflow commands."""

_IN_MESSAGES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_MESSAGE = str.maketrans(_IN_MESSAGES)
_PROPERTY = str.maketrans(_IN_MESSAGES | {":": "%3A", ",": "%2C"})


def annotation(level: str, message: str, **properties: object) -> str:
    listed = ",".join(f"{name}={str(value).translate(_PROPERTY)}" for name, value in properties.items())
    return f"::{level} {listed}::{message.translate(_MESSAGE)}"
