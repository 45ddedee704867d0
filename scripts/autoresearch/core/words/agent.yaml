agent_prices:
  en: 'Claude Code puts words of the request in place of $0, $1 and so on, which garbles {prices}. Write \$ in SKILL.md.'
  ko: 'Claude Code는 $0, $1 등을 요청의 단어로 바꾸므로 {prices} 표기가 깨집니다. SKILL.md에는 \$로 적으세요.'
agent_needs_mcp:
  en: it uses MCP tools
  ko: MCP 도구를 사용합니다
