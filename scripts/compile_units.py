"""Rebuild the names of units, currencies, months and weekdays: CLDR's, by way of Babel.

Pint says what each unit is worth. The lists here only choose the common ones.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pint
from babel import Locale

from sts_spark.kernels.strings import Strings
from sts_spark.text.folding import fold

TARGET = Path(__file__).parent.parent / "sts_spark" / "lexicon" / "data" / "units.json"
LOCALES = [Locale.parse(name) for name in ("en", "en_GB", "en_AU", "en_CA")]

UNITS = {
    "length": "meter kilometer centimeter millimeter micrometer nanometer mile yard foot inch",
    "mass": "gram kilogram milligram microgram tonne ton pound ounce",
    "duration": "second millisecond microsecond nanosecond minute hour day week month year decade",
    "volume": "liter milliliter centiliter deciliter cubic-meter cubic-centimeter cubic-foot "
    "gallon quart pint cup fluid-ounce tablespoon teaspoon",
    "area": "square-meter square-kilometer square-centimeter square-mile square-foot square-inch "
    "hectare acre",
    "temperature": "celsius fahrenheit kelvin",
    "digital": "byte kilobyte megabyte gigabyte terabyte petabyte bit kilobit megabit gigabit",
    "power": "watt kilowatt megawatt gigawatt milliwatt horsepower",
    "energy": "joule kilojoule kilowatt-hour calorie kilocalorie",
    "frequency": "hertz kilohertz megahertz gigahertz",
    "electric": "volt ampere milliampere ohm",
    "pressure": "pascal hectopascal kilopascal megapascal millibar pound-force-per-square-inch",
    "speed": "meter-per-second kilometer-per-hour mile-per-hour knot",
    "concentr": "percent",
}
"""Of units that share a spelling, the earlier is the likelier."""
CURRENCIES = "USD EUR GBP JPY INR CNY CHF CAD AUD NZD HKD KRW RUB BRL MXN SEK NOK DKK PLN ZAR SGD"
OTHER_SPELLINGS = {
    "microgram": ["mcg", "ug"],
    "kilogram": ["kilo", "kilos", "kgs"],
    "pound": ["lbs"],
    "kilometer-per-hour": ["kph", "kmh"],
    "square-meter": ["sq m", "sqm", "m2"],
    "square-kilometer": ["sq km", "km2"],
    "celsius": ["Celsius", "degrees C", "degrees centigrade"],
    "fahrenheit": ["Fahrenheit", "degrees F"],
    "percent": ["pct"],
    "USD": ["$", "dollar", "dollars"],
    "GBP": ["pound", "pounds"],
    "JPY": ["yen"],
    "INR": ["rupee", "rupees", "Rs"],
    "CNY": ["yuan"],
}
"""In everyday use, but not in CLDR."""
NOT_UNITS = {"#", "'", '"', "d", "w", "y", "c", "t", "tn", "dec", "ac", "mb", "B", "K", "A"}
"""After a number, these are more often something else."""


def patterns(key: str) -> Iterator[str]:
    for locale in LOCALES:
        for width, forms in locale._data["unit_patterns"][key].items():
            for count in ("one", "other"):
                form = forms.get(count, "")
                name = form if isinstance(form, str) else form["nominative"]
                if name.startswith("{0}") and not (width == "narrow" and name == "{0}m"):
                    yield name.removeprefix("{0}")


def currency_names(code: str) -> Iterator[str]:
    yield code
    for locale in LOCALES:
        yield from locale._data["currency_names_plural"][code].values()
        if (symbol := locale.currency_symbols.get(code, code)) != "$":
            yield symbol


def tidy(names: list[str]) -> list[str]:
    folded = (" ".join(name.split()) for name in fold(Strings.of(names)).to_list())
    return sorted(set(folded) - NOT_UNITS - {""})


def units() -> Iterator[tuple[str, dict[str, Any]]]:
    registry: Any = pint.UnitRegistry()
    for dimension, listed in UNITS.items():
        for name in listed.split():
            spelt = name.replace("pound-force", "force_pound").replace("fluid-", "fluid_")
            spelt = spelt.replace("kilowatt-", "kilowatt_").replace("-", " ")
            unit = registry.parse_expression(spelt).units
            zero, one = (registry.Quantity(n, unit).to_base_units().magnitude for n in (0, 1))
            names = [*patterns(f"{dimension}-{name}"), *OTHER_SPELLINGS.get(name, [])]
            kind = name if dimension == "electric" and "ampere" not in name else dimension
            worth = {"scale": float(f"{one - zero:.12g}"), "offset": round(zero, 9)}
            yield name.replace("-", " "), {"dimension": kind, **worth, "names": tidy(names)}
    for code in CURRENCIES.split():
        names = tidy([*currency_names(code), *OTHER_SPELLINGS.get(code, [])])
        yield code, {"dimension": code, "scale": 1, "offset": 0, "is_money": True, "names": names}


def calendar(kind: str) -> list[list[str]]:
    """Each one's full name comes first."""
    tables = [getattr(at, kind)["format"][w] for w in ("wide", "abbreviated") for at in LOCALES]
    return [
        list(dict.fromkeys(table[key].rstrip(".") for table in tables)) for key in sorted(tables[0])
    ]


def main() -> None:
    tables = {"months": calendar("months"), "weekdays": calendar("days")}
    rows = [f" {json.dumps(name)}: {json.dumps(names)}" for name, names in tables.items()]
    listed = (f"  {json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in units())
    rows.append(' "units": {\n' + ",\n".join(listed) + "\n }")
    TARGET.write_text("{\n" + ",\n".join(rows) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main()
