"""Fetch the STS 2012 to 2016 test sets, and print where they are."""

from argparse import ArgumentParser, Namespace
from importlib.resources import files
from pathlib import Path

from sts_spark.cli.running import Job
from sts_spark.errors import StsError
from sts_spark.io.progress import say

EXAMPLE = "--to sts"
ADDRESS = (
    "https://raw.githubusercontent.com/brmson/dataset-sts/"
    "e1d3375f5b3bc24f21aa4e46f96eb379e9fc1081/data/sts/semeval-sts/"
)
_LICENCES = (
    "Each of these sets has its own licence, and some forbid commercial use. Before you use one, "
    "read its terms at https://github.com/brmson/dataset-sts/tree/master/data/sts/semeval-sts"
)


def add_arguments(job: ArgumentParser) -> None:
    job.add_argument("--to", metavar="DIR", help="default: your cache folder")
    job.add_argument("--mirror", metavar="URL", help="another address that serves the same files")


def run(_job: Job, given: Namespace) -> None:
    print(download(given.to, given.mirror))


def checksums() -> dict[str, str]:
    lines = (files("sts_spark.cli") / "sts.sha256").read_text().splitlines()
    return {name: checksum for checksum, name in map(str.split, lines)}


def download(folder: str | None = None, mirror: str | None = None) -> Path:
    """Files that are already there, and whole, are not fetched again."""
    import pooch

    target = Path(folder).expanduser().absolute() if folder else pooch.os_cache("sts-spark") / "sts"
    address = f"{(mirror or ADDRESS).rstrip('/')}/"
    sets = pooch.create(target, address, registry=checksums())
    for name, checksum in sets.registry.items():
        if folder and (target / name).exists() and pooch.file_hash(target / name) != checksum:
            raise StsError(
                f"{target / name} is not the published file. Move it away, and try again."
            )
        try:
            sets.fetch(name)
        except OSError as error:
            raise StsError(
                f"Could not fetch {address}{name} ({type(error).__name__}). "
                "Check the network, or give --mirror."
            ) from None
        except ValueError:
            raise StsError(
                f"{address}{name} does not match its checksum, and was not kept."
            ) from None
    say(_LICENCES)
    return Path(target)
