"""The exceptions that users are meant to see."""


class StsError(ValueError):
    """Bad input or a bad request. The message names the cause and the next step."""


class CorruptFileError(StsError):
    def __init__(self, path: object, sign: object) -> None:
        self.path, self.sign = str(path), str(sign)[:200]
        super().__init__(self.path, self.sign)

    def __str__(self) -> str:
        return f"{self.path} is corrupt or truncated ({self.sign}). Replace or remove it."
