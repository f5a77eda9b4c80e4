"""Seeded tables for the searches."""

import random
import string

import pyarrow as pa

from tests import invented

BRANDS = ("Sony", "Canon", "Bose", "Nikon", "Linksys", "Garmin")
THINGS = ("camera", "speaker", "router", "headphones", "lens", "navigator", "cable")


def catalogues(count, seed=0):
    """The same products, named in two ways and in two orders. `id` says which are one."""
    rng, left, right = random.Random(seed), [], []
    for number in range(count):
        brand, thing = rng.choice(BRANDS), rng.choice(THINGS)
        letters, digits = "".join(rng.sample(string.ascii_uppercase, 3)), rng.randrange(100, 999)
        left.append({"id": number, "name": f"{brand} {thing} {letters}-{digits}", "brand": brand})
        name = f"{letters}{digits} {brand.upper()} black {thing}".lower()
        right.append({"id": number, "name": name, "brand": brand})
    rng.shuffle(right)
    return pa.Table.from_pylist(left), pa.Table.from_pylist(right)


def tickets(count, seed=0):
    """With exact copies, near ones and nulls."""
    rng = random.Random(seed)
    edits = (str, str, str.upper, lambda t: t.replace("the ", "teh "), lambda t: t + " Really")
    texts = [rng.choice(edits)(text) for text in invented.sentences(count, seed)]
    texts = [rng.choice([None, " "]) if rng.random() < 0.02 else text for text in texts]
    return pa.table({"id": [f"t{k}" for k in range(count)], "text": texts})
