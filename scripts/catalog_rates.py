"""Turn a model's prices, from genai-prices and LiteLLM, into the catalog's rates and variants."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

from genai_prices import types

Json = dict[str, Any]

RATES = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
# The catalog's name for each further kind of token, and genai-prices' name.
ITEMS = {
    "audio_input": "input_audio",
    "image_input": "input_image",
    "video_input": "input_video",
    "audio_cache_read": "cache_audio_read",
    "image_cache_read": "cache_image_read",
    "audio_output": "output_audio",
    "image_output": "output_image",
    "video_output": "output_video",
    "reasoning": "output_reasoning",
    "citations": "output_citation",
}
FEES = {
    "per_1000_searches": "web_searches_kcount",
    "per_1000_file_searches": "storage_searches_kcount",
    "per_1000_requests": "requests_kcount",
}
UNITS = {f"{rate}_mtok" for rate in (*RATES, *ITEMS.values())} | set(FEES.values())
# The catalog's name for each condition of genai-prices' variants.
TERMS = {"processing": "tier", "service_tier": "tier", "speed": "speed"}
# The rates that a variant multiplies, with LiteLLM's names, and its endings for the tiers.
LITELLM_RATES = {
    "input": "input_cost_per_token",
    "output": "output_cost_per_token",
    "cache_read": "cache_read_input_token_cost",
    "cache_write": "cache_creation_input_token_cost",
}
LITELLM_TIERS = {"batch": "batches", "flex": "flex", "priority": "priority", "ultrafast": "ultrafast"}
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def number(value: Decimal | float) -> int | float:
    rounded = round(float(value), 10)
    return int(rounded) if rounded.is_integer() else rounded


def rate_at(price: Decimal | types.TieredPrices, tokens: int) -> Decimal:
    if isinstance(price, Decimal):
        return price
    return [price.base, *(tier.price for tier in price.tiers if tokens > tier.start)][-1]


def given(prices: types.ModelPrice) -> Json:
    return {unit: price for unit, price in vars(prices).items() if price is not None}


def tier_starts(*prices: types.ModelPrice) -> list[int]:
    tiered = [p for each in prices for p in given(each).values() if isinstance(p, types.TieredPrices)]
    return [0, *sorted({tier.start for price in tiered for tier in price.tiers})]


def periods(model: types.ModelInfo) -> list[types.ConditionalPrice]:
    if isinstance(model.prices, list):
        return model.prices
    return [types.ConditionalPrice(prices=model.prices)]


def start_date(priced: types.ConditionalPrice | types.PriceVariant) -> date | None:
    return getattr(priced.constraint, "start_date", None)


def listed_rows(model: types.ModelInfo, fact: Json, usual_search_fee: float) -> Iterator[Json]:
    """One row for each date, time of day and long-context tier, in order of precedence."""
    long_write = fact.get("cache_creation_input_token_cost_above_12hr")
    for index, period in enumerate(periods(model)):
        when: Json = {}
        if (day := start_date(period)) and index:
            when["from"] = day.isoformat()
        elif isinstance(period.constraint, types.TimeOfDateConstraint):
            times = period.constraint.start_time, period.constraint.end_time
            when["hours"] = [time.strftime("%H:%M") for time in times]
        prices = given(period.prices)
        for start in tier_starts(period.prices):
            at = {unit: number(rate_at(price, start + 1)) for unit, price in prices.items()}
            row = {"input": 0, "output": 0} | {r: at[f"{r}_mtok"] for r in RATES if f"{r}_mtok" in at}
            items = {item: at[f"{unit}_mtok"] for item, unit in ITEMS.items() if f"{unit}_mtok" in at}
            if long_write:
                items["cache_write_12h"] = number(row["input"] * long_write / fact["input_cost_per_token"])
            if at.get("web_searches_kcount", 0) != usual_search_fee:
                row["per_1000_searches"] = at.get("web_searches_kcount", 0)
            yield when | ({"above": start} if start else {}) | row | ({"items": items} if items else {})


def price_rows(
    model: types.ModelInfo, fact: Json, usual_search_fee: float, whole_days_from: str
) -> list[Json]:
    """The rates, with the rules of off-peak pricing that genai-prices cannot state.

    Its peak hours have no first date and no days of the week. Here each dated off-peak price gets
    its own peak, at today's ratio, and LiteLLM says which days are off-peak throughout.
    """
    rows = list(listed_rows(model, fact, usual_search_fee))
    windows = fact.get("off_peak_pricing", {}).get("windows", [])
    days = [WEEKDAYS[day - 1] for w in windows if w["hours_utc"] == "00:00-00:00" for day in w["weekdays"]]
    peaks = [row for row in rows if "hours" in row]
    if not (days and peaks):
        return rows
    off_peak = [row for row in rows if "hours" not in row]
    rows = []
    for row in off_peak:
        rows.append(row)
        if "from" in row or len(off_peak) == 1:
            for peak in peaks:
                raised = {r: number(row[r] * peak[r] / off_peak[-1][r]) for r in RATES if r in row}
                rows.append(row | {"hours": peak["hours"]} | raised)
            rows.append(row | {"from": max(row.get("from", ""), whole_days_from), "days": days})
    return rows


def multiples(ratios: dict[str, float]) -> Json:
    """`times` for input, and each other kind's multiple where it differs."""
    times = number(ratios.pop("input"))
    return {"times": times} | {kind: number(r) for kind, r in ratios.items() if number(r) != times}


def listed_variants(model: types.ModelInfo, key: str, value: str) -> Iterator[Json]:
    """One of genai-prices' variants as multiples of the standard rates, wherever those change."""
    starts = [start_date(each) for each in model.price_variants or [] if each.when == {key: value}]
    first = None if None in starts else min(filter(None, starts))
    changes = {
        day for day in (*starts, *map(start_date, periods(model))) if day and day > (first or date.min)
    }
    earlier: list[Json] = []
    for day in [first, *sorted(changes)]:
        at = datetime.combine(day or date(2000, 1, 1), time(), UTC)
        usual, varied = model.get_prices(at), model.get_prices(at, {key: value})
        rows: list[Json] = []
        latest: Json = {}
        for start in tier_starts(usual, varied):
            ratios = {
                kind: float(rate_at(getattr(varied, f"{kind}_mtok"), start + 1) / full)
                for kind in LITELLM_RATES
                if (full := rate_at(getattr(usual, f"{kind}_mtok") or Decimal(0), start + 1))
            }
            if (row := multiples(ratios)) != latest:
                rows.append(({"above": start} if start else {}) | row)
            latest = row
        if rows != earlier:
            yield from (({"from": day.isoformat()} if day else {}) | row for row in rows)
        earlier = rows


def variants(model: types.ModelInfo, fact: Json, regional: float | None) -> list[Json]:
    """The multiples for each tier, speed and region: genai-prices' own, and then LiteLLM's."""
    found: dict[tuple[str, str], list[Json]] = {}
    for variant in model.price_variants or []:
        for key, value in variant.when.items():
            if key in TERMS and value != "default":
                found[TERMS[key], value] = list(listed_variants(model, key, value))
    # OpenAI renamed its priority tier, and the catalog's reader takes either name.
    fast = found.get(("tier", "fast"))
    if fast and found.setdefault(("tier", "priority"), fast) == fast:
        del found["tier", "fast"]
    for tier, ending in LITELLM_TIERS.items():
        ratios = {
            kind: fact[f"{name}_{ending}"] / fact[name]
            for kind, name in LITELLM_RATES.items()
            if fact.get(name) and f"{name}_{ending}" in fact
        }
        if "input" in ratios:
            found.setdefault(("tier", tier), [multiples(ratios)])
    specific = fact.get("provider_specific_entry", {})
    uplifts = {
        ("speed", "fast"): specific.get("fast"),
        ("region", "us"): specific.get("us") or fact.get("regional_processing_uplift_multiplier_us"),
        ("region", "eu"): fact.get("regional_processing_uplift_multiplier_eu"),
        ("region", "regional"): regional,
    }
    for term, times in uplifts.items():
        if times:
            found.setdefault(term, [{"times": number(times)}])
    return [{key: value} | row for (key, value), rows in found.items() for row in rows]


def fees(model: types.ModelInfo, fact: Json, today: datetime) -> Json:
    prices = given(model.get_prices(today))
    listed = {fee: number(rate_at(prices[unit], 0)) for fee, unit in FEES.items() if unit in prices}
    return listed | {
        "per_1000_map_searches": number(1000 * fact.get("google_maps_grounding_cost_per_query", 0)),
        # Before Gemini 3, a grounded prompt is one search however many queries it makes.
        "one_search_a_request": "per_1000_searches" in listed and bool(re.match(r"gemini-[12]\.", model.id)),
    }
