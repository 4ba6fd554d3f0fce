"""Keeps other people's text short, on one line, and free of what is private."""

import json
import re
import unicodedata
from collections.abc import Iterable

_EMAIL = re.compile(r"[A-Za-z0-9._%+\u00c0-\u024f-]{1,64}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+")
_NAMED_KEY = re.compile(
    r"((?:password|passcode|passphrase|\bpin|secret|token|api[ _-]?key|密码|密钥)"
    r"(?:\s*[:=是为]|\s+is\s)\s*|bearer\s+)[!-~]+",
    re.IGNORECASE,
)
_KEY = re.compile(
    r"\b(?:sk|pk|hf|ghp|gho|glpat|xox[a-z])[-_][\w-]{8,}|\bAKIA[A-Z0-9]{12,}"
    r"|(?<![\w+/=-])(?=[\w+/=-]*\d)(?=[\w+/=-]*[A-Za-z])[\w+/=-]{24,}(?:\.[\w-]{6,})*",
    re.ASCII,
)
_DIGITS = re.compile(r"\+?\(?\d(?:[ ().\u2010-\u2015-]{0,3}\d){6,}", re.ASCII)
_DATE_OR_DECIMALS = re.compile(r"\d{4}-\d\d-\d\d( \d\d?)?|\d{1,3}(\.\d+)?( \d{1,2}(\.\d+)?)*")
_CHAT_MARKUP = re.compile(r"<(?=[|/A-Za-z_\uff5c])|\[(?=/?[A-Z_]+\])")


def mask(text: str) -> str:
    """Without phone numbers, e-mail addresses and keys."""
    text = _EMAIL.sub("[e-mail]", unicodedata.normalize("NFKC", text))
    text = _KEY.sub("[key]", _NAMED_KEY.sub(r"\1[key]", text))
    return _DIGITS.sub(lambda found: "[phone]" if _is_phone(found[0]) else found[0], text)


def _is_phone(digits: str) -> bool:
    return not (("." in digits or "-" in digits) and _DATE_OR_DECIMALS.fullmatch(digits))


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
