#!/usr/bin/env python3
"""Compare Loopmeter's prices with genai-prices' calculator, for every spelling and every variant.

pip install -r scripts/catalog-requirements.txt
scripts/check_catalog.py target/release/loopmeter

Each model is priced under each of its tiers and speeds, on each day that a price of it changes, at
peak and off-peak hours, with a short and a long prompt, and with every kind of token and fee that it
has. Exits 1 when a price differs. Names that only genai-prices can price are listed.
"""

import json
import math
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import product

from catalog_rates import ITEMS, TERMS, Json, given, periods, start_date
from genai_prices import Usage, calc_price, types
from genai_prices.data import providers
from make_catalog import HERE, is_priced_by_token, litellm_facts, literals

CATALOG = json.loads((HERE.parent / "model-catalog.json").read_text())
TODAY = date.fromisoformat(CATALOG["date"])
PROMPTS = [
    {"input": 50_000, "cache_read": 30_000, "cache_write": 5_000, "cache_write_1h": 2_000, "output": 7_000},
    {"input": 600_000, "cache_read": 250_000, "cache_write": 9_000, "cache_write_1h": 0, "output": 9_000},
]


@dataclass
class Case:
    label: str
    step: Json
    usd: float


def spellings() -> Iterator[tuple[str, str, str, str]]:
    """Each name for Loopmeter, with genai-prices' name and provider, and the models taken."""
    for choice in json.loads((HERE / "catalog-choices.json").read_text())["providers"]:
        source = next(p for p in providers if p.id == choice["take"]["source"])
        taken = choice["take"].get("only", "")
        for model in source.models:
            for name in {model.id.lower().removeprefix("regional."), *literals(model.match)}:
                yield f"{choice['id']}/{name}", name, source.id, taken
        prefixes = [choice["id"], *choice.get("prefixes", [])]
        for name, fact in litellm_facts().items():
            seller = fact.get("litellm_provider", "").split("-")[0]
            if seller in prefixes and fact.get("mode") in ("chat", "responses"):
                yield name, name.removeprefix(f"{seller}/"), source.id, taken


def moments(model: types.ModelInfo, context: dict[str, str]) -> Iterator[datetime]:
    """Times at which genai-prices states the price, which leaves out the rules that it cannot model."""
    own = [start_date(each) for each in model.price_variants or [] if each.when == context]
    first = min(filter(None, own)) if own and None not in own else date.min
    changes = [day for day in (*own, *map(start_date, periods(model))) if day]
    days = {TODAY, *changes, *(day - timedelta(1) for day in changes)}
    has_peaks = any(isinstance(each.constraint, types.TimeOfDateConstraint) for each in periods(model))
    for day in sorted(day for day in days if day >= first):
        yield datetime.combine(day, time(20), UTC)
        if has_peaks and day == TODAY and day.weekday() < 5:
            yield from (datetime.combine(day, time(hour), UTC) for hour in (0, 2, 5, 7))


def cases(spelling: str, name: str, provider: str, model: types.ModelInfo, is_own: bool) -> Iterator[Case]:
    # genai-prices applies no variant to a model that a provider resells.
    variants = [
        each.when for each in model.price_variants or [] if is_own and each.when.keys() <= TERMS.keys()
    ]
    for context in [{}, *{json.dumps(when): when for when in variants}.values()]:
        for at, counts in product(moments(model, context), PROMPTS):
            units = given(model.get_prices(at))
            items = {item: unit for item, unit in ITEMS.items() if f"{unit}_mtok" in units}
            sizes = {item: 300 if "cache" in item else 1_000 for item in items}
            theirs = {f"{kind}_tokens": count for kind, count in counts.items()}
            theirs |= {f"{unit}_tokens": sizes[item] for item, unit in items.items()}
            usage = Usage(**theirs, web_searches=1, storage_searches=2)
            price = calc_price(
                usage, name, provider_id=provider, genai_request_timestamp=at, price_context=context
            )
            billing = {TERMS[key]: value for key, value in context.items()}
            step = {
                "model": spelling,
                "time": at.isoformat(),
                "usage": counts | {"web_searches": 1},
                "billing": billing | {"items": sizes | {"file_searches": 2}},
            }
            yield Case(
                f"{spelling} {context} {at:%F %H:%M} {counts['input']}", step, float(price.total_price)
            )


def main(cli: str) -> bool:
    now = datetime.combine(TODAY, time(), UTC)
    results: Counter[str] = Counter()
    compared: list[Case] = []
    for spelling, name, provider, taken in sorted(set(spellings())):
        try:
            model = calc_price(Usage(), name, provider_id=provider).model
        except LookupError:
            results["names unknown to genai-prices"] += 1
            continue
        if not re.search(taken, model.id) or not is_priced_by_token(model, now):
            results["names not taken"] += 1
            continue
        is_own = any(model is own for source in providers if source.id == provider for own in source.models)
        compared += cases(spelling, name, provider, model, is_own)
    runs = "".join(json.dumps({"id": str(i), "steps": [case.step]}) + "\n" for i, case in enumerate(compared))
    reports = subprocess.run(
        [cli, "check", "--json"], input=runs, capture_output=True, text=True, check=False
    )
    unpriced = set()
    for case, line in zip(compared, reports.stdout.splitlines(), strict=True):
        ours = json.loads(line)["cost_usd"]
        if ours is None:
            unpriced.add(case.step["model"])
        elif math.isclose(ours, case.usd, rel_tol=1e-6):
            results["requests equal"] += 1
        else:
            results["requests differ"] += 1
            print(f"differs: {case.label}: {ours} against {case.usd}")
    print(*(f"unpriced: {name}" for name in sorted(unpriced)), sep="\n")
    results["names unpriced"] = len(unpriced)
    print(", ".join(f"{count} {result}" for result, count in results.most_common()))
    return results["requests equal"] > 0 and not results["requests differ"]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(0 if main(sys.argv[1]) else 1)
