"""Users' text, made safe for a terminal, a prompt or Markdown. Light enough for the capture hook."""

import re
import unicodedata

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """The same text however it was saved: composed letters, and \\n for line ends."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n"))


def printable(text: object) -> str:
    """Without the control characters that would let a text drive a terminal."""
    return CONTROL.sub("", str(text))


def one_line(text: object) -> str:
    return " ".join(printable(text).split())


def data(text: str, name: str) -> str:
    """Mark a text off in a prompt, between tags that the text itself cannot close."""
    if f"</{name}" in text.lower():
        from hashlib import sha256  # the hook has no time to load OpenSSL

        name += "-" + sha256(text.encode("utf-8", "replace")).hexdigest()[:8]
    return f"<{name}>\n{text}\n</{name}>"


def clip(text: str, length: int) -> str:
    """A long text's start and end."""
    if len(text) <= length:
        return text
    return f"{text[: length * 2 // 3]}\n[…]\n{text[-(length // 3) :]}"


def markdown(text: object) -> str:
    """One line of Markdown that shows the text as it is, also in a table."""
    return re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"


def language_of(text: str) -> str:
    hangul = len(re.findall("[\u1100-\u1112가-힣]", text))
    return "ko" if hangul * 4 > len(re.findall("[A-Za-z]", text)) else "en"
