"""What marks a captured input, and whether it can be run on. Light enough for the capture hook."""

import re
import zlib

CAPTURED = "captured-"
CAPTURED_ID = re.compile(r"captured-(\d{8}-\d{6}-\d{3})-([0-9a-f]{8})")
ENDINGS = (
    "md|mdx|txt|rst|tex|log|csv|tsv|jsonl?|ya?ml|toml|ini|xml|html?|s?css|pdf|docx?|xlsx?|pptx?|hwpx?|epub|srt|zip"
    "|png|jpe?g|gif|webp|svg|mp[34]|wav|mov|py|ipynb|[cm]?[jt]sx?|go|rs|java|kt|swift|rb|php|cpp|cs|sh|sql|vue|tf"
)
# Patterns stay text until they are needed, since compiling them all would take a tenth of the hook's time.
ATTACHED = (
    r"(?<![\w@])@(?:\"[^\"\n]+\"|[\w.~-]*/[\w./-]*|[\w-]+\.[A-Za-z]{1,5}(?![A-Za-z]))|\[(?:Image|Pasted text) #\d"
)
FILE_NAME = (
    r"(?<![\w.-])(?!(?i:node|next|vue|nuxt|react|three|chart|d3|express|nest|angular)\.js)"
    rf"[\w.-]{{1,100}}\.(?i:{ENDINGS})(?![A-Za-z0-9])"
    r"|(?<![\w./])(?:~|\.\.?|/(?:home|Users|tmp|etc|var|mnt))/|(?<![\w./])(?:src|docs|lib|tests?)/|[A-Z]:\\\w"
    r"|(?<![A-Za-z])(?:README|Dockerfile|Makefile)(?![A-Za-z])"
)
THINGS = r"file|folder|text|draft|doc(?:ument)?|code|diff|image|screenshot|message|answer|output|one|version|paragraph"
VERBS = "check|fix|review|edit|proofread|rewrite|improve|polish|summari[sz]e|translate|shorten|do|redo"
EARLIER_IN_ENGLISH = (
    rf"(?i)\b(?:the above|(?:{THINGS}|content|everything|as|from|see)s? above(?! \w)|attached (?:{THINGS}|pdf)"
    rf"|(?:this|these|(?:the|your|my) (?:previous|last|earlier|selected)) (?:{THINGS})s?"
    r"|you just (?:wrote|made|said))\b"
    rf"|^\W*(?:\w+ ){{0,3}}(?:{VERBS})"
    r" (?:it|this|that|them|these|above)(?: \w+){0,2}\W*$"
    r"|^\W*(?:yes|no|ok(?:ay)?|sure|continue|go (?:on|ahead)|proceed|(?:try )?again)(?:\W+please)?\W*$"
)
EARLIER_IN_KOREAN = (
    r"(?<![가-힣])(?:위|위의|위에 있는|아래의?|앞의|이|그|해당|이전|아까|방금|첨부한?|첨부된)"
    r" ?(?:내용|글|문장|문단|문서|파일|폴더|코드|텍스트|초안|원고|답변|결과|대화|이미지)"
    r"|(?<![가-힣])(?:위에서|앞에서|앞서|아까|방금) ?(?:네가 |내가 )?(?:쓴|말한|작성한|만든|준|보낸|거|것)"
    r"|^(?:이거|그거|이것|그것|이걸|그걸|위에 ?거)\S* (?:\S+ ){0,2}(?:고쳐|검사|검토|교정|수정|요약|번역|다듬|정리)"
    r"|^(?:응|네|그래|좋아|계속|진행|다시)(?: ?해)?(?: ?줘| ?주세요)?\W*$"
)
LINK = r"https?://[!-~]+"
MOST_WORDS_BESIDE_A_LINK = 5
PASTED_CHARACTERS = 200


def captured_id(moment: str, text: str) -> str:
    """It ends in a checksum, so that an input which a person has changed no longer passes for a captured one."""
    return f"{CAPTURED}{moment}-{zlib.crc32(text.encode()):08x}"


def is_as_captured(name: str, text: str) -> bool:
    found = CAPTURED_ID.fullmatch(name)
    return bool(found and name == captured_id(found[1], text))


def lacks_material(text: str) -> bool:
    """Whether a request is about a file, a page or an earlier message that it does not hold itself."""
    request, fenced = re.subn(r"(?s)```.+?```", " ", text)
    request, links = re.subn(LINK, " ", request)
    if re.search(r"(?<!\w)@|\[", request) and re.search(ATTACHED, request):
        return True
    if links and not fenced and len(request.split()) <= MOST_WORDS_BESIDE_A_LINK:
        return True
    # What stands beside the instruction, on lines of its own, after a colon or in quotes, is the material itself.
    paragraphs = re.split(r"\n\s*\n", request.strip())
    has_pasted = fenced or len(paragraphs) > 1 and len(request) > PASTED_CHARACTERS + min(map(len, paragraphs))
    if has_pasted:
        return False
    if re.search(FILE_NAME, request):
        return True
    if re.search(r"\n\s*\S|[:：]\s*\S.{3}|[\"“「].{8}|[.?!] +\S.{40}", request.strip()):
        return False
    return bool(re.search(EARLIER_IN_ENGLISH if request.isascii() else EARLIER_IN_KOREAN, request.strip()))
