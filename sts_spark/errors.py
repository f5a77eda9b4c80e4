"""The one exception that users are meant to see."""


class StsError(ValueError):
    """Bad input or a bad request. The message names the cause and the next step."""
