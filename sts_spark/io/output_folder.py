"""Folders of results. Each lists its own files, which is how a later job knows it may replace it.

Where a rename is one step, the new folder takes the old one's place. On an object store it is a
copy of each file, so the files are moved in under a journal, and the list is the commit: a job
killed at any point leaves the old result or the new one for `whole_files` to find.
"""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sts_spark.errors import StsError
from sts_spark.io.storage import Location

LIST, JOURNAL = "_SUCCESS", "_COMMITTING"
_WRITER = "sts-spark"

Sizes = dict[str, int]
"""By path within the folder."""


def check_replaceable(folder: Location) -> None:
    journal = _read(folder / JOURNAL)
    ours = _read(folder / LIST).get("files", {}) | journal.get("old", {}) | journal.get("new", {})
    for name, size in _sizes(folder, listed=bool(ours)).items():
        if ours.get(name) != size:
            raise StsError(
                f"{folder} holds files that no job wrote, or that have changed, such as {name}. "
                "Choose another path, or remove the folder yourself."
            )


def whole_files(folder: Location) -> set[str]:
    """Of a folder that has a journal."""
    files = _read(folder / LIST).get("files") or _read(folder / JOURNAL).get("old")
    if not files:
        raise StsError(f"{folder} is incomplete: the job that wrote it was stopped. Run it again.")
    return set(files)


@contextmanager
def replaced(target: Location) -> Iterator[Location]:
    """A new folder to write in, which replaces the target if the block succeeds."""
    target = target.resolved()
    with target.workshop() as workshop:
        draft = workshop / "new"
        yield draft
        if target.is_folder():
            check_replaceable(target)
        if target.renames_are_copies:
            _move_under_journal(draft, target)
            return
        _write(draft / LIST, files=_sizes(draft))
        if target.is_folder():
            draft.take_permissions_of(target)
        aside = target.parent / f"{workshop.name}.old"
        if target.exists():
            target.rename(aside)
        try:
            draft.rename(target)
        except BaseException:
            if aside.exists():
                aside.rename(target)
            raise
        aside.remove()


def _move_under_journal(draft: Location, target: Location) -> None:
    if target.exists() and not target.is_folder():
        target.remove()
    present = _sizes(target) if target.exists() else {}
    old = _read(target / LIST).get("files") or _read(target / JOURNAL).get("old", {})
    for name in present.keys() - old.keys():  # What a killed job left.
        (target / name).remove()
    token, drafted = uuid.uuid4().hex[:8], _sizes(draft)
    names = {name: name.replace("part-", f"part-{token}-", 1) for name in drafted}
    new = {names[name]: size for name, size in drafted.items()}
    _write(target / JOURNAL, old=old, new=new)
    (target / LIST).remove()
    for name, new_name in names.items():
        (draft / name).rename(target / new_name)
    _write(target / LIST, files=new)
    for name in old.keys() - new.keys():
        (target / name).remove()
    (target / JOURNAL).remove()


def _sizes(folder: Location, listed: bool = True) -> Sizes:
    """Less the list, the journal and the checksums that Hadoop keeps beside local files."""
    sizes: Sizes = {}
    for child in folder.children():
        if child.is_folder():
            sizes |= {f"{child.name}/{name}": size for name, size in _sizes(child).items()}
        elif not (listed and (child.name in (LIST, JOURNAL) or _is_checksum(child.name))):
            sizes[child.name] = child.size()
    return sizes


def _is_checksum(name: str) -> bool:
    return name.startswith(".") and name.endswith(".crc")


def _write(file: Location, **lists: Sizes) -> None:
    with file.written() as draft:
        draft.write_text(json.dumps({"writer": _WRITER, **lists}, indent=1))


def _read(file: Location) -> dict[str, Sizes]:
    with suppress(ValueError, AttributeError):
        if file.exists() and (content := json.loads(file.read())).get("writer") == _WRITER:
            return content
    return {}
