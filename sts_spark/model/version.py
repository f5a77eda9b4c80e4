"""The release, which signatures record."""

VERSION = "0.2.0"
