"""Reduce a request to the words that describe the thing: "look under it for X" is "X under it"."""

import re
import unicodedata
from collections.abc import Iterable

from cow_nav.language import words


def _any_of(phrases: Iterable[str]) -> str:
    return "(?:" + "|".join(sorted(phrases, key=len, reverse=True)) + ")"


_WHOLE = _any_of([*words.RELATIONS, *words.COMPOUNDS])
_TOKENS = re.compile(rf"(?<![\w-]){_WHOLE}(?![\w-])|[\w'#+&-]+|,")
_DESCRIBING = {word for table in words.ATTRIBUTES.values() for word in table} | words.MODIFIERS
_HYPHENATED = _any_of(_DESCRIBING | words.SHADES | {"non", "and"})
_RELATION, _FAR = _any_of(words.RELATIONS), "(?:far|f[au]rther|f[au]rthest)"
_LENGTH = (
    r"(?:(?:about|around|within|less than) )?(?:(?:half an?|an?|a few|one|two|three) |[\d.]+ ?)"
    r"(?:met(?:re|er)s?|m|cm|foot|feet|inch(?:es)?)"
)
_PLAINER = {  # applied in this order
    r"[.:;!?](?!\w)": ",",
    r" & ": " and ",
    # Ways to say "not".
    r"\bnon-": "non ",
    r"\b(?:except(?: for)?|other than|rather than|instead of)\b": "not",
    rf"\bnot (?:the|that|those) ones? (?=that |which |{_RELATION} )": "not ",
    r"\bno longer\b": "not",
    r"\b(?:with no|without an?) ": "not with ",
    # Degrees and distances.
    rf"\b(?:{_any_of(words.DEGREES)} ){{1,3}}(?=(?:{_FAR}|away|hidden|{_RELATION}) )": "",
    rf"\b(?:{_LENGTH} (?:away )?from|(?=within ){_LENGTH} of)\b": "near",
    rf"\b{_LENGTH} (?={_RELATION} )": "",
    rf"\b(?:not|isn'?t|aren'?t) (?:that )?{_FAR}(?: away)? from\b": "near",
    rf"\b(?:(?:(?:{_FAR}|well) away|{_FAR}|away) from|nowhere near)\b": "not near",
    # Other ways to say a relation.
    r"\boutside(?: of)?(?= (?:the|an?|my|its) )": "not in",
    r"\b(?:draped|hanging|hung|thrown|slung|folded) over\b": "on",
    r"\b(?:on|at) the (?:far|near|other|opposite|back|front) (?:side|end|edge|corner) of\b": "near",
    r"\b(?:far|back|other|opposite) (?=corner\b)|\bfar (?=(?:left|right)\b)": "",
    r"\bat the top of\b": "on",
    r"\b(left|right)[- ]hand side\b": r"\1 side",
    # Ways to ask.
    r"(?:,| and)(?: \w+ you)?(?: please| go)* (?:find|get|fetch|bring|grab) (?:it|them)"
    r"(?: (?:to|for) me| back| here)?(?:,? please)?,?$": "",
    r"\blook at\b|\b(?:i|we|you) (?:leave|lose|drop|keep|forget)(?= (?:the|my|our|your) )": "find",
    # Words around a noun.
    rf"\b({_any_of(words.ATTRIBUTES['size'])}) of (?:the|my|those)(?: two| three)? ": r"\1 ",
    r"\bmade from\b": "made of",
    r"\b(?:(?:top|middle|bottom|upper|lower) )?(?:drawers?|pair|(?<!in )one) of ": "",
    r"(?<=\bthe )(?:nearest|closest|leftmost|rightmost) (?!to )": "",
}
_PLACE_FIRST = (
    rf"(?P<place>{_RELATION} .+?) (?:for|there's|there|is|are|,) (?P<thing>.+)",
    r"(?P<place>.+?) (?:and|,|to) (?:find|locate|look for|get|fetch|grab|bring) (?P<thing>.+)",
    rf"(?P<place>the {_any_of(words.ROOMS.keys() | words.EVERYWHERE)}) for (?P<thing>.+)",
)


def tokenize(text: str) -> list[str]:
    """Words and commas in lower case. A relation or a compound name is one token."""
    plain = " ".join(unicodedata.normalize("NFKC", text).replace("\u2019", "'").lower().split())
    for pattern, plainer in _PLAINER.items():
        plain = re.sub(pattern, plainer, plain)
    plain = re.sub(
        rf"(?<![\w-]){_HYPHENATED}(?:-{_HYPHENATED})+(?![\w-])",
        lambda match: match[0].replace("-", " "),
        plain,
    )
    return [token for found in _TOKENS.findall(plain) if (token := found.strip("'-"))]


def described(tokens: list[str]) -> list[str]:
    """The thing first, then where it is, with no words of asking before it."""
    tokens = _unasked(tokens)
    for pattern in _PLACE_FIRST:
        match = re.fullmatch(pattern, " ".join(tokens))
        if match and (thing := _unasked(tokenize(match["thing"]))):
            place = tokenize(match["place"])
            if thing[0] not in words.RELATIONS and not set(thing) <= words.LINKS:
                return thing + ["at"] * (place[0] not in words.RELATIONS) + place
    return tokens


def _unasked(tokens: list[str]) -> list[str]:
    asking = words.REQUESTS | words.REQUESTS_OR_NOUNS | {","}
    start = next((i for i, token in enumerate(tokens) if token not in asking), len(tokens))
    if start < len(tokens) and tokens[start] in words.ARTICLES:
        return tokens[start:]
    while start and tokens[start - 1] in words.REQUESTS_OR_NOUNS:
        start -= 1  # "find can opener"
    return tokens[start:]
