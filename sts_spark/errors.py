"""The one exception that users are meant to see."""


class StsError(ValueError):
    """Bad input or a bad request. The message names the cause and the next step."""


def corrupt(path: object, sign: str) -> StsError:
    """From a task, only the words of this reach the driver: see `failures.is_corruption`."""
    return StsError(f"{path} is corrupt or truncated ({sign}). Replace or remove it.")
