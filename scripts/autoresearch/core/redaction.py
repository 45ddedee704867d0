"""Secrets and personal identifiers become dummies of the same shape, so that an input still reads like the real one."""

import re
from collections.abc import Iterable
from itertools import filterfalse

# Korean particles follow a word without a space, so \b, which counts Hangul as letters, would miss "010-1234-5678로".
# Every pattern starts only at the beginning of a run of its characters, or is of bounded length: time stays linear.
KEY_PREFIXES = (
    r"sk-(?:ant-|proj-)?|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-"
    r"|AIza|GOCSPX-|ya29\.|hf_|gsk_|xai-|npm_|pypi-|ntn_|SG\.|eyJ"
)
LABELS = r"key|token|secret|password|passwd|pwd|credentials?|비밀번호|비번|암호|토큰|키"
PASSWORDS = r"pass(?:word|wd|phrase|code)|(?<![a-z])pwd?|비밀번호|패스워드|비번"
ARGUMENT = r"(?P<secret>\"[^\"\n]{1,200}\"|'[^'\n]{1,200}'|[!-~]{1,200})"
SECRETS = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----(?P<secret>[\s\S]*?)(?:-----END|\Z)",
    rf"(?<![\w-])(?:{KEY_PREFIXES})(?P<secret>[\w-]{{16,}}(?:\.[\w-]{{8,}})*)",
    r"(?<!\w)A[KS]IA(?P<secret>[A-Z0-9]{16})",
    r"(?<!\d)(?P<secret>\d{6,12}:[\w-]{30,})",  # a Telegram bot
    r"hooks\.slack\.com/services/(?P<secret>[\w/]+)",
    r"(?i)(?<!\w)(?:bearer|authorization: ?basic) (?P<secret>[\w.~+/=-]{16,})",
    r"://[^\s:/@]{0,100}:(?P<secret>[^\s/@]{1,200})@",
    rf"(?i)(?:{LABELS})(?:[\"']? ?[:=] ?| is |[는은] )[\"']?(?=[!-~]{{0,99}}\d)(?P<secret>[!#-&(-+\--:<-~]{{8,}})",
    r"(?i)(?:password|passwd|secret|비밀번호)[\"']? ?[:=] ?[\"'](?P<secret>[^\"'\n]{1,200})[\"']",
    rf"(?i)(?:{PASSWORDS})(?:[\"']?[ \t]{{0,9}}[:=]=?>?[ \t]{{0,9}}|>)(?P<secret>[!#-&(-;=?-~]{{1,200}})",
    rf"(?i)(?:{PASSWORDS})(?: is |[는은] ?| )[\"']?(?=[!-~]{{0,99}}[\d@#$%^&*_])(?P<secret>[!#-&(-~]{{4,200}})",
    r"(?i)(?:--(?:pass(?:word|wd|phrase)?|token|secret|api-key)[ =]|sshpass -p ?|identified by )" + ARGUMENT,
    r"(?<![\w-])(?:-[a-zA-Z]{0,5}[uU] ?|--(?:user|proxy-user|auth)[ =])[\"']?[\w.@\\-]{0,100}:(?P<secret>[^\s\"']+)",
    r"(?:(?:mysql|mariadb)\w{0,9} (?:[^\n]{0,200} )?-p|(?:login [^\n]{0,200}-p|redis-cli [^\n]{0,200}-a) )" + ARGUMENT,
    r"(?i)(?:authorization: ?(?:basic|bearer|token) |x-api-key: ?)(?P<secret>[!#-&(-~]{1,2000})",
    r"(?i)cookie: ?[\w-]{1,99}=(?P<secret>[^\n\"']{1,2000})",
    r"(?i)[?&](?:\w{0,20}(?:token|key|secret)|sig|signature)=(?P<secret>[\w%.~+/-]{6,})",
    r"(?:KEY|TOKEN|SECRET|PASSWORD|PASS|AUTH)=(?P<secret>[\w+/=.-]{6,})",
    r"(?:KEY|TOKEN|SECRET|PASS|AUTH|SALT)=[\"'](?P<secret>[^\"'\n]{6,200})",
    r"WEBHOOK\w{0,9}=[\"']?https?://[^/\s]{1,200}/(?P<secret>[^\s\"']{8,})",
    # A long run of mixed case and digits is no word, whoever issued it.
    r"(?<![\w+])(?=[\w+]{0,40}\d)(?=[\w+]{0,40}[a-z][A-Z])(?P<secret>[A-Za-z0-9+]{32,})",
    r"(?<![\w.%+-])(?P<secret>[\w.%+-]+@(?:[A-Za-z0-9-]+\.)+)[A-Za-z]{2,}",
)
ORDINARY = re.compile(r".{0,5}|[a-z_]{0,11}")
"""A password such as `postgres` is a word that code has for other reasons."""
NUMBERS = (
    r"(?P<secret>\d\d[01]\d[0-3]\d ?[-–] ?[1-8](?:\d{6}|\*{6})|\d\d[01]\d[0-3]\d ?[1-8]\d{6})",  # resident number
    r"(?P<secret>\d{4}([ .–-])\d{4}\2\d{4}\2\d{4}|3\d{3}[ -]\d{6}[ -]\d{4,5})",  # a card, in groups
    r"\+\d(?P<secret>(?:[ .()–-]{0,2}\d){7,14})",
    r"(?:82[ -]?1\d|0(?:1\d|2|[3-8]\d|50\d))(?P<secret>[ .)–-]{0,3}\d{3,4}[ .–-]{0,3}\d{4})",
    r"(?P<secret>(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4})",
    r"(?i:account|계좌|은행|뱅크|농협)[^\d\n]{0,12}(?!\d{4}-\d\d-\d\d(?![\d-]))(?P<secret>\d[\d -]{6,18}\d)",
    r"(?P<secret>\d{3}-\d\d-\d{4}|\d{3,6}-\d{2,6}-\d{6,7})",  # a US social security number, a Korean account
    r"0(?P<secret>[1-9]\d{1,3} \d{3,4} ?\d{3,4})",
)


def redact(text: str, known: Iterable[str] = ()) -> str:
    """`known` are secrets to hide whatever they look like."""
    spans = [found.span() for secret in known for found in re.finditer(re.escape(secret), text)]
    spans += secret_spans(text)
    if re.search(r"\d{3}|\+\d", text):  # compiling the patterns takes longer than matching them
        for pattern in NUMBERS:
            spans += [found.span("secret") for found in re.finditer(rf"(?<!\d)(?:{pattern})(?!\d)", text)]
        spans += [found.span() for found in re.finditer(r"(?<!\d)[2-69]\d{13,18}(?!\d)", text) if _is_card(found[0])]
    letters = list(text)
    for start, end in spans:
        letters[start:end] = map(_dummy, letters[start:end])
    return "".join(letters)


def without_secrets(text: str, known: Iterable[str] = ()) -> str:
    """For commands and logs, whose numbers must stay."""
    alike = (text[start:end] for start, end in secret_spans(text))
    for secret in sorted({*known, *filterfalse(ORDINARY.fullmatch, alike)}, key=len, reverse=True):
        text = text.replace(secret, "…")
    return text


def secret_spans(text: str) -> list[tuple[int, int]]:
    return [found.span("secret") for pattern in SECRETS for found in re.finditer(pattern, text, re.ASCII)]


def _dummy(letter: str) -> str:
    if letter.isdigit():
        return "0"
    if letter.isalpha():
        return "X" if letter.isupper() else "x"
    return letter


def _is_card(number: str) -> bool:
    """The Luhn check, which tells most order numbers and timestamps from cards."""
    digits = [int(digit) for digit in reversed(number)]
    return (sum(digits[::2]) + sum(sum(divmod(digit * 2, 10)) for digit in digits[1::2])) % 10 == 0
