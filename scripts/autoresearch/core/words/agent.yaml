agent_chat:
  en: 'Executor: chat, since neither the skill nor its tests seem to need commands or files.'
  ko: '실행 방식: chat. 스킬과 테스트 모두 명령이나 파일이 필요해 보이지 않습니다.'
agent_chosen:
  en: 'Executor: agent, with up to {turns} turns, since {why}.'
  ko: '실행 방식: agent, 최대 {turns}턴. 이유: {why}.'
agent_chat_by_choice:
  en: 'Executor: chat, as you asked. But {why}, and what takes tools is not measured.'
  ko: '실행 방식: 지정한 대로 chat. 도구가 필요한 부분은 측정하지 않습니다: {why}.'
agent_chat_no_tools:
  en: 'Executor: chat, since this model cannot call tools. But {why}, and what takes tools is not measured.'
  ko: '실행 방식: chat. 이 모델은 도구를 호출하지 못하므로 도구가 필요한 부분은 측정하지 않습니다: {why}.'
agent_files_not_sent:
  en: 'The files that the skill names are too large to send together, so {count} are left out: {names}. With --executor agent the model can read them all.'
  ko: '스킬이 언급한 파일이 너무 커서 {count}개는 보내지 않습니다: {names}. --executor agent를 쓰면 모델이 모두 읽을 수 있습니다.'
agent_need_item: {en: "the item '{sign}' is about files or actions", ko: "'{sign}' 항목이 파일이나 동작을 확인합니다"}
agent_need_user: {en: "the input '{sign}' has a user to ask", ko: "'{sign}' 입력에 질문을 받을 사용자가 있습니다"}
agent_need_input_files: {en: "the input '{sign}' needs a workspace", ko: "'{sign}' 입력에 작업 폴더가 필요합니다"}
agent_need_script: {en: 'the skill has a script ({sign})', ko: '스킬에 스크립트가 있습니다({sign})'}
agent_need_command: {en: 'the skill runs commands ({sign})', ko: '스킬이 명령을 실행합니다({sign})'}
agent_need_writes: {en: 'the skill writes files ({sign})', ko: '스킬이 파일을 만듭니다({sign})'}
agent_need_asks: {en: 'the skill asks the user ({sign})', ko: '스킬이 사용자에게 질문합니다({sign})'}
agent_need_mcp: {en: 'it needs MCP tools ({sign})', ko: 'MCP 도구가 필요합니다({sign})'}
agent_need_web: {en: 'it needs tools for the web ({sign})', ko: '웹 도구가 필요합니다({sign})'}
agent_need_browser: {en: 'it needs a browser ({sign})', ko: '브라우저가 필요합니다({sign})'}
agent_need_network:
  en: 'it needs the network ({sign}), which is off without --allow-network'
  ko: '네트워크가 필요하지만({sign}) --allow-network 없이는 쓸 수 없습니다'
agent_need_withheld:
  en: 'it uses a file that is withheld from every run ({sign}), as is any that is hidden, over 25 MB or outside its folder'
  ko: '실행할 때 제공하지 않는 파일을 사용합니다({sign}). 숨김 파일, 25MB가 넘는 파일, 스킬 폴더 밖의 파일은 제공하지 않습니다'
agent_unmeasurable:
  en: 'Part of this skill cannot be measured: {needs}. Scores show only how it does without that.'
  ko: '이 스킬의 일부는 측정할 수 없습니다: {needs}. 점수는 그것 없이 한 결과만 보여 줍니다.'
agent_network_on:
  en: The skill's commands can reach the network, and the ports of this machine.
  ko: 스킬의 명령이 네트워크와 이 컴퓨터의 포트에 접근할 수 있습니다.
agent_files_only:
  en: Nothing is executed, so the skill's scripts and commands cannot be measured. It has only the file tools.
  ko: 아무것도 실행하지 않으므로 스킬의 스크립트와 명령은 측정할 수 없습니다. 파일 도구만 씁니다.
agent_checks_left_out:
  en: 'The agent has only {tools}. Not measurable, because their checks need another tool: {items}'
  ko: '에이전트가 쓸 수 있는 도구는 {tools}뿐입니다. 다른 도구가 있어야 확인할 수 있어 제외한 항목: {items}'
agent_no_sandbox:
  en: There is no working sandbox ({problem}).
  ko: 쓸 수 있는 샌드박스가 없습니다({problem}).
agent_sandbox_missing:
  en: Install one with `sudo apt install bubblewrap`, or `sudo dnf install bubblewrap`.
  ko: '`sudo apt install bubblewrap` 또는 `sudo dnf install bubblewrap`으로 설치하세요.'
agent_sandbox_refused:
  en: It takes bubblewrap 0.8 or later (`sudo apt install bubblewrap`) and user namespaces. docs/agents.md says how to allow those on Ubuntu.
  ko: bubblewrap 0.8 이상(`sudo apt install bubblewrap`)과 사용자 네임스페이스가 필요합니다. Ubuntu에서 허용하는 방법은 docs/agents.md에 있습니다.
agent_sandbox_macos:
  en: Install one with `brew install ripgrep node && npm install -g @anthropic-ai/sandbox-runtime`.
  ko: '`brew install ripgrep node && npm install -g @anthropic-ai/sandbox-runtime`으로 설치하세요.'
agent_prices:
  en: 'Claude Code can take a price for an argument, and put a word of the request in its place: {prices}. Write \$ for $ there.'
  ko: 'Claude Code는 가격을 인자로 보고 요청의 단어로 바꿀 수 있습니다: {prices}. 그 자리에는 $ 대신 \$를 쓰세요.'
agent_user_declines:
  en: I have nothing to add. Go ahead with what you have, and use your own judgement.
  ko: 더 알려 드릴 내용은 없습니다. 지금 있는 내용으로 알아서 판단해 진행해 주세요.
