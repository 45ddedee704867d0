"""What an edit must not take from a captured input: a name, an address, a link, a number, or a short passage."""

import re
from collections.abc import Iterable, Iterator

from autoresearch.core.text import plain
from autoresearch.suite.suite import same_text

CAPITALISED = r"[A-ZÀ-Þ][a-zß-ÿ]+"
SURNAMES = "김이박최정강조윤장임한오서신권황안송전홍유고문양손배백허남심노하곽성차주우구민류나진지엄채원천방공현함변염"
KOREAN_NAME = f"[{SURNAMES}][가-힣]{{2}}(?<![을를는된의에로와과할던한님들])"
TITLES = "님|씨|고객|환자|학생|대표|사장|이사|부장|차장|과장|팀장|대리|사원|선생|교수|원장|변호사"
AFTER_A_NAME = f" ?(?:{TITLES})|(?<!자)(?:에게|한테|께|입니다|이고|이?라고)"
DETAILS = (
    rf"(?<=[\w,] ){CAPITALISED}\b",
    rf"\b(?=((?:{CAPITALISED}|\d+) {CAPITALISED}))",
    r"(?a)\b[\w-]{2,}(?:\.[\w-]+)*\.[a-z]{2,}\b",
    r"(?<![\d,.])(?![12][09]\d\d(?!\d|-\d))\d[\d-]{2,}[1-9]\d*",
    rf"(?<![가-힣]){KOREAN_NAME}(?={AFTER_A_NAME})",
    rf"(?:(?:이름|성명|성함)은 |(?:이름|성명|성함|담당자|고객) ?: ?)({KOREAN_NAME})",
    r"[가-힣]{2,}(?:(?<!으)로|길|동) ?\d+(?![\d.,]*[%개명원년월일시분자줄배])|\d+동 ?\d+호",
    r"(?<![가-힣])[가-힣]{1,4}[시군구] [가-힣]{1,5}[구동읍면]|[가-힣]{2,}(?:아파트|빌라|오피스텔)",
)
"""In turn: a name within a sentence, one of two words, a host or a file, a long number that is no year; and in Korean a
name before a title or after a label, a street or a flat, and a district or a building."""
INTRODUCED = rf"\b(?:I am|I'm|[Nn]ame is|Mrs?\.?|Ms\.?|Dr\.?) ({CAPITALISED}(?: {CAPITALISED})?)"
"""Surely a name, and so also one in small letters. Another capitalised word may be an ordinary one, such as Street."""
PASSAGE_BYTES = 30
"""About five English words, or three Korean."""


class PersonalDetails:
    def __init__(self, captured: Iterable[str] = (), public: Iterable[str] = ()) -> None:
        """What the `public` texts have is no secret."""
        texts = list(map(plain, captured))
        self._captured = "\n".join(map(same_text, texts))
        self._public = "\n".join(same_text(plain(text)) for text in public) if texts else ""
        self._details = {detail for text in texts for detail in (*_details(text), *_other_forms(text))}

    def are_in(self, text: str) -> bool:
        """A detail is told by how either side writes it, since people often type a name without its capitals."""
        text = plain(text)
        taken = [detail for detail in self._details if _has(text, detail) or _has(_joined(text), detail)]
        taken += [detail for detail in _details(text) if _has(self._captured, same_text(detail))]
        if any(not _has(self._public, same_text(detail)) for detail in taken):
            return True
        return any(each in self._captured and each not in self._public for each in _passages(same_text(text)))


def _details(text: str) -> Iterator[str]:
    return (detail for pattern in DETAILS for detail in re.findall(pattern, text))


def _other_forms(text: str) -> Iterator[str]:
    """A name in small letters, a number without its hyphens, and a Korean given name with a title."""
    yield from " ".join(re.findall(INTRODUCED, text)).lower().split()
    for detail in _details(text):
        yield _joined(detail)
        if re.fullmatch(KOREAN_NAME, detail):
            yield from (detail[1:] + title for title in ("님", " 님", "씨", " 씨"))


def _joined(text: str) -> str:
    return re.sub(r"(?<=\d)[- ](?=\d)", "", text)


def _has(text: str, words: str) -> bool:
    """Not as a part of an English word or of a number. A Korean particle may follow."""
    return words in text and bool(re.search(rf"(?<![A-Za-z\d]){re.escape(words)}(?![A-Za-z\d])", text))


def _passages(text: str) -> Iterator[str]:
    for word in re.finditer(r"\b\w", text):
        start = text[word.start() : word.start() + PASSAGE_BYTES].encode(errors="replace")
        if len(start) >= PASSAGE_BYTES:
            yield start[:PASSAGE_BYTES].decode(errors="ignore")
