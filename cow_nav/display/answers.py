"""A result as a sentence, as a line of JSON, and as an exit code."""

import json
import sys

from cow_nav.messages import Result, Truth

ERROR = 2
EXIT_CODES = {"found": 0, "not_found": 1, "inferred": 3, "cancelled": ERROR, "failed": ERROR}

_REASONS = {
    "covered": "it has looked everywhere that it can",
    "timeout": "time ran out",
    "unreachable": "it saw what may be the thing, and cannot get near",
    "not_visible": "the place is too dark, or above the camera",
}


def as_json(result: Result, truth: Truth | None = None) -> str:
    fields = result.model_dump(exclude={"thing_id", "search_id", "stamp"})
    if truth is not None:
        fields |= truth.model_dump(include={"true_object", "distance", "collisions"})
    return json.dumps(fields)


def as_sentence(result: Result, truth: Truth | None = None) -> str:
    target, reason = f'"{" ".join(result.target.split())}"', result.reason or ""
    if result.position is not None:
        x, y, z = result.position
        where = f"({x:.2f}, {y:.2f}, {z:.2f}) in {result.frame}, confidence {result.confidence:.2f}"
        text = f"Found {target} at {where}."
        if result.outcome == "inferred":
            text = f"Inferred {target}: its hiding place, which cannot be seen into, is at {where}."
    elif result.outcome == "not_found":
        text = f"Not found: {target}; {_REASONS[reason]} ({result.area_searched:.0f} m² of floor)."
    else:
        text = (
            f"The search for {target} {'was ' * (result.outcome == 'cancelled')}{result.outcome}: "
        )
        text += f"{reason.rstrip('.')}."
    if truth is not None and result.position is not None:
        text += f" The simulator has there: {truth.true_object or 'nothing'}."
    return text


def tell(result: Result, truth: Truth | None, in_json: bool) -> None:
    """The answer goes to standard output; a failure's sentence, like any error, does not."""
    if in_json:
        print(as_json(result, truth), flush=True)
    aside = in_json or result.outcome == "failed"
    print(as_sentence(result, truth), file=sys.stderr if aside else sys.stdout, flush=True)
