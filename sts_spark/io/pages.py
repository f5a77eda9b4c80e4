"""Self-contained HTML pages. Jinja escapes all of the user's text."""

from importlib.resources import files
from typing import Any


def render(package: str, **values: Any) -> str:
    """The package's `report.html`, which extends `page.html`."""
    import jinja2

    frame = {"page.html": (files("sts_spark.io") / "page.html").read_text("utf-8")}
    environment = jinja2.Environment(
        loader=jinja2.DictLoader(frame), autoescape=True, undefined=jinja2.StrictUndefined
    )
    page = (files(package) / "report.html").read_text("utf-8")
    return environment.from_string(page).render(**values)
