"""Keeps other people's text short, on one line, and free of what is private."""

import json
import re
import unicodedata
from collections.abc import Iterable

_EMAIL = re.compile(r"[A-Za-z0-9._%+\u00c0-\u024f-]{1,64}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+")
_PASSWORD = r"password|passcode|passphrase"
_CODE = r"\bpin|secret|token|api[ _-]?key"
_NO_PASSWORD = r"(?:on|in|at|by|under|behind|inside|not|no|the|an?|my|written|wrong|still)\s"
_NAMED_KEY = re.compile(
    rf"((?:{_PASSWORD}|{_CODE}|密码|密钥)\s*[:=是为]\s*|bearer\s+"
    # After "is" may come ordinary words, as in "the pin is on the table".
    rf"|(?:{_PASSWORD})\s+is\s+(?!{_NO_PASSWORD})|(?:{_CODE})\s+is\s+(?=[!-~]*\d))[!-~]+",
    re.IGNORECASE,
)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_KEY = re.compile(
    r"\b(?:sk|pk|hf|ghp|gho|glpat|xox[a-z])[-_][\w-]{8,}|\bAKIA[A-Z0-9]{12,}"
    r"|(?<![\w+/=-])(?=[\w+/=-]*\d)(?=[\w+/=-]*[A-Za-z])[\w+/=-]{24,}(?:\.[\w-]{6,})*",
    re.ASCII,
)
_DIGITS = re.compile(r"\+?\(?\d(?:[ ().\u2010-\u2015-]{0,3}\d){6,}", re.ASCII)
_DATE_OR_DECIMALS = re.compile(r"\d{4}-\d\d-\d\d( \d\d?)?|\d{1,3}(\.\d+)?( \d{1,2}(\.\d+)?)*")
_BEFORE_A_PHONE = re.compile(
    r"(\b(call|ring|dial|phone|tel|mobile|whatsapp)\b|电话|手机)\D{0,15}$", re.IGNORECASE
)
_BEFORE_A_CODE = re.compile(
    r"(code|\b(ean|upc|gtin|isbn|sku|serial|id|item|part|order|tag)\b|条码|编号)\D{0,15}$",
    re.IGNORECASE,
)
_CHAT_MARKUP = re.compile(r"<(?=[|/A-Za-z_\uff5c])|\[(?=/?[A-Z_]+\])")


def mask(text: str) -> str:
    """Without phone numbers, e-mail addresses and keys."""
    text = _EMAIL.sub("[e-mail]", unicodedata.normalize("NFKC", text))
    text = _NAMED_KEY.sub(r"\1[key]", text)
    text = _KEY.sub(lambda found: found[0] if _UUID.fullmatch(found[0]) else "[key]", text)
    return _DIGITS.sub(lambda found: "[phone]" if _is_phone(found) else found[0], text)


def _is_phone(found: re.Match[str]) -> bool:
    number, before = found[0], found.string[max(found.start() - 30, 0) : found.start()]
    if _UUID.search(found.string[max(found.start() - 36, 0) : found.end() + 36]):
        return False
    if number[0] in "+(" or _BEFORE_A_PHONE.search(before):
        return True
    if _BEFORE_A_CODE.search(before) or (
        _DATE_OR_DECIMALS.fullmatch(number) and not number.replace(" ", "").isdigit()
    ):
        return False
    # Barcodes have 8, 12, 13 or 14 digits.
    digits = sum(map(str.isdigit, number))
    return digits in (10, 11) if number.isdigit() else digits < 12


def shorten(text: str, most: int) -> str:
    """One printable line of at most this many bytes, which track tokens in any language."""
    line = "".join(letter if letter.isprintable() else " " for letter in text[: most * 4])
    raw = " ".join(line.split()).encode()
    return raw.decode() if len(raw) <= most else raw[: most - 3].decode(errors="ignore") + "..."


def printable(text: str, most: int) -> str:
    """At most this many characters, with the lines kept."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text[:most])


def inert(text: str, most: int) -> str:
    """Shortened, and unable to pass for the tokens with which a chat template ends a turn."""
    return shorten(_CHAT_MARKUP.sub(r"\g<0> ", text[: most * 4]), most)


def quote(text: str, most: int) -> str:
    return json.dumps(inert(text, most), ensure_ascii=False)


def section(title: str, lines: Iterable[str], budget: int) -> list[str]:
    """The title and as many of the first lines as fit in the budget; nothing if there are none."""
    kept: list[str] = []
    for line in lines:
        budget -= len(line.encode()) + 1
        if budget < 0:
            kept.append("(more is left out)")
            break
        kept.append(line)
    return [title, *kept] if kept else []
