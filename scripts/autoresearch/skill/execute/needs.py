"""What a skill needs besides one exchange of text, as far as its words show. Each need comes with those words."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from autoresearch.core.references import named_files
from autoresearch.core.text import one_line, plain
from autoresearch.skill_executor import LOAD_COMMAND
from autoresearch.skill_loader import Version, withheld_files
from autoresearch.suite import frontmatter
from autoresearch.suite.checklist import Item
from autoresearch.suite.checks import Check
from autoresearch.suite.suite import Suite

SCRIPTS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".R")
PROGRAMS = r"(?:python3?|bash|sh|node|npx|npm|uv|git|gh|make|pytest|pandoc|ffmpeg|curl|jq|grep|cargo|go|\./\S+)"
FILE_NAME = r"[\w./<>{}\[\]-]+\.(?:md|json|csv|txt|html|ya?ml|docx|xlsx|pptx|pdf|svg|png|py)\b"
SHELL_BLOCK = re.compile(r"^ *```(?:bash|sh|shell|zsh|console)\b(.*?)^ *```", re.DOTALL | re.MULTILINE)
RUNS = re.compile(
    rf"(?i)\b(?:run|execute)\b[^\n`]{{0,60}}(?:`{PROGRAMS} [^`\n]*`|\n+ *```(?:bash|sh|shell)\n[^\n]*)"
    rf"|`{PROGRAMS} [^`\n]*`[^\n`]{{0,12}}실행|실행[^\n`]{{0,20}}\n+ *```(?:bash|sh|shell)\n[^\n]*"
)
WRITES = re.compile(
    rf"(?i)\b(?:(?:save|write|export)\b[^\n.`]{{0,50}} (?:to|as|into)|create(?: a| the)?(?: file)?):? [`*]*{FILE_NAME}"
    rf"|\b{FILE_NAME}`? ?(?:파일)?(?:에|으?로) ?저장|\b(?:Write|Edit|Bash)`? tool\b",
    re.ASCII,
)
ACTION = re.compile(
    rf"(?i)\b(?:runs|ran|executes|invokes)\b.{{0,40}}\b(?:script|command|{FILE_NAME})"
    rf"|\b(?:creates|saves|writes|produces)\b.{{0,30}}\b(?:file\b|{FILE_NAME})"
    r"|스크립트를 실행|파일[을로] (?:만|생성|저장)"
)
HEDGED = re.compile(r"(?i)^\s*\||\b(?:if|unless|optional(?:ly)?|available|can|cannot|may|never|not)\b")
"""A row of a table, or a sentence that only offers a server or warns of it."""
MCP = re.compile(r"\bmcp__[\w-]+|(?i:\b(?:us(?:e|es|ing)|via|through|requires?|call)\b)[^\n.|]{0,30}\bMCP\b")
WEB_TOOLS = re.compile(r"\b(?:WebFetch|WebSearch|web_search|web_fetch)\b")
BROWSER = re.compile(r"(?i)\b(?:playwright|puppeteer|selenium|agent-browser|browser-use|chromedriver)\b")
NETWORK_COMMAND = re.compile(
    r"\b(?:curl|wget)\b(?:[^\n]|\\\n){0,200}?https?://(?!localhost|127\.|[\w.]*example\.)[\w.-]+"
    r"|(?:^|[`(|&]) *(?:gh (?:pr|issue|api|repo|run|release|search)|(?:aws|gcloud|az|kubectl) [a-z][\w-]+)\b",
    re.MULTILINE,
)
NETWORK_CODE = re.compile(
    r"\b(?:requests|httpx)\.(?:get|post|request|Session|Client|AsyncClient)\b|\burlopen\(|\bfetch\(\s*.https://"
    r"|\b(?:import|from) (?:aiohttp|openai|anthropic|boto3|yfinance|google\.genai)\b"
)
INSTALLS = re.compile(r"^.*(?:\binstall\b|\| *(?:ba)?sh\b).*$", re.MULTILINE)
HOUSEKEEPING = re.compile(r"(?:^|/)\.(?:git|claude|DS_Store|\w+_cache$|\w+ignore$|env\.(?:example|sample|template)$)")
"""Where a skill names such a file, it means the one in the user's project, or one that is only there to be copied."""


class Need(NamedTuple):
    kind: str
    sign: str
    """The words that show it."""


def tool_needs(version: Version, suite: Suite) -> Iterator[Need]:
    """Why it takes an agent: first what the tests need, then what the skill does."""
    yield from suite_needs(suite)
    for entry in suite.inputs:
        if entry.user or entry.needs_tools or not entry.files_fit_in_text:
            yield Need("user" if entry.user else "input_files", entry.id)
    body = plain(version.skill.body)
    yield from (Need("script", name) for name in _scripts(version))
    yield from _found("command", LOAD_COMMAND, body)
    yield from _found("command", re.compile(r"\bBash\b(?:\([^)]*\))?"), _allowed_tools(version))
    yield from _found("command", RUNS, body)
    yield from _found("writes", WRITES, body)
    yield from _found("asks", re.compile("AskUserQuestion"), version.skill.text)
    yield from (Need("item", item.id) for item in suite.all_items if not item.check and ACTION.search(item.question))


def suite_needs(suite: Suite) -> Iterator[Need]:
    """Tests that cannot be run at all without an agent."""
    checked = (item for item in suite.all_items if isinstance(item.check, Check) and item.check.needs_agent)
    yield from (Need("item", item.id) for item in checked)
    yield from (Need("input_files", entry.id) for entry in suite.inputs if entry.setup)


def lacks_tool(item: Item, tools: Collection[str]) -> bool:
    return isinstance(item.check, Check) and not item.check.tools.issubset(tools)


def outside_needs(version: Version, network: bool) -> Iterator[Need]:
    """What the sandbox does not have. A mere mention in prose, or a line on how to install something, is no need."""
    body = plain(version.skill.body)
    sentences = re.split(r"\n|(?<=[a-z)][.!?]) (?=[A-Z*])", body)
    orders = "\n".join(each for each in sentences if "mcp__" in each or not HEDGED.search(each))
    loaded = [found[1] or found[2] for found in LOAD_COMMAND.finditer(body)]
    commands = INSTALLS.sub("", "\n".join([*SHELL_BLOCK.findall(body), *loaded, *RUNS.findall(body)]))
    scripts = "\n".join(version.files[name].content[:200_000].decode(errors="replace") for name in _scripts(version))
    imports = "\n".join(re.findall(r"^.*\b(?:import|require)\b.*$", scripts, re.MULTILINE))
    yield from _found("mcp", MCP, f"{_allowed_tools(version)}\n{orders}")
    yield from _found("web", WEB_TOOLS, body)
    yield from _found("browser", BROWSER, f"{commands}\n{imports}")
    if not network:
        yield from _found("network", NETWORK_COMMAND, f"{commands}\n{INSTALLS.sub('', scripts)}")
        yield from _found("network", NETWORK_CODE, scripts)


def withheld_needs(version: Version) -> list[str]:
    """Files in the skill's folder that it or one of its scripts names, and that a run is not given."""
    withheld = [path for path in withheld_files(version.skill) if not HOUSEKEEPING.search(path)]
    if not withheld:
        return []
    scripts = (file.content for name, file in version.files.items() if name.endswith(SCRIPTS) or file.executable)
    text = "\n".join([version.skill.body, *(script[:200_000].decode(errors="replace") for script in scripts)])
    text += "\n.env" * ("dotenv" in text)
    return [path for path in withheld if named_files([path.rpartition("/")[2]], text)]


def _scripts(version: Version) -> list[str]:
    """Those that the skill names. Code among its examples or templates is there to be read."""
    named = named_files(version.files, version.skill.body)
    to_read = ("example", "template", "reference", "asset")
    return [name for name in named if name.endswith(SCRIPTS) and not name.lower().startswith(to_read)] or [
        name for name in named if name.startswith(("scripts/", "bin/")) and version.files[name].content[:2] == b"#!"
    ]


def _allowed_tools(version: Version) -> str:
    return str(frontmatter.read(version.skill.head).get("allowed-tools", ""))


def _found(kind: str, pattern: re.Pattern[str], text: str) -> Iterator[Need]:
    if found := pattern.search(text):
        yield Need(kind, one_line(found[0].replace("```bash", "").strip("`(|& "))[:70])
