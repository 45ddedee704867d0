# Reading a skill's tests: criteria put in words for the judge, and notes on what was left out.
suite_must_have: {en: "The output has this, in substance: {text}", ko: "출력에 다음 내용이 들어 있다: {text}"}
suite_must_not: {en: "The output is free of this: {text}", ko: "출력에 다음에 해당하는 내용이 없다: {text}"}
suite_agrees: {en: "The output agrees with these facts: {text}", ko: "출력이 다음 사실과 어긋나지 않는다: {text}"}
suite_about_file: {en: "Of the file {path}: {text}", ko: "{path} 파일에 대해: {text}"}

suite_line: {en: "line {which}", ko: "{which}행"}
suite_case: {en: "case {which}", ko: "케이스 {which}"}
suite_lines: {en: "lines {which}", ko: "{which}행"}
suite_cases: {en: "cases {which}", ko: "케이스 {which}"}
suite_and_more: {en: "{which} and {count} more", ko: "{which} 외 {count}개"}
suite_remark: {en: "{file}, {where}: {what}.", ko: "{file}, {where}: {what}."}
suite_file_remark: {en: "{file}: {what}.", ko: "{file}: {what}."}

suite_one_left_out: {en: "{file}, {where} is left out: {what}.", ko: "{file}, {where} 제외: {what}."}
suite_many_left_out: {en: "{file}, {where} are left out: {what}.", ko: "{file}, {where} 제외: {what}."}
suite_not_scored: {en: "{name} is not scored, because {why}", ko: "{name} 항목은 채점하지 않습니다. {why}"}
suite_keys_unread:
  en: "not read: {keys}. If a criterion is there, put it under 'assertions'"
  ko: "읽지 않은 키: {keys}. 채점 기준이라면 'assertions' 아래로 옮기세요"
suite_passed_over: {en: "not honoured here: {keys}", ko: "여기서는 적용되지 않는 설정: {keys}"}
suite_first_prompt: {en: "only the first of its prompts is used", ko: "프롬프트는 첫 번째 것만 사용합니다"}

suite_not_for_skill: {en: "the skill is not meant to be used for it", ko: "이 스킬을 쓰지 않아야 하는 요청입니다"}
suite_no_owner:
  en: "nothing says which skill it tests. To use it for this one, give the file as --test-inputs-file"
  ko: "어느 스킬의 테스트인지 알 수 없습니다. 이 스킬에 쓰려면 --test-inputs-file로 지정하세요"
suite_no_request: {en: "it is not clear which of its vars is the request. Call that one 'prompt'", ko: "어느 변수가 요청인지 알 수 없습니다. 그 변수의 이름을 'prompt'로 바꾸세요"}
suite_no_material:
  en: "the captured request points to a file or an earlier message that is not there"
  ko: "수집된 요청이 가리키는 파일이나 이전 대화가 없습니다"
suite_file_missing: {en: "{name} is not in the skill's folder", ko: "스킬 폴더에 {name} 파일이 없습니다"}
suite_file_unreadable: {en: "{name} cannot be read ({error})", ko: "{name} 파일을 읽을 수 없습니다({error})"}
suite_file_hidden: {en: "{name} is a hidden file outside the skill's folder", ko: "{name}은(는) 스킬 폴더 밖의 숨김 파일입니다"}
suite_file_has_tests: {en: "{name} holds the tests themselves", ko: "{name}에 테스트 자체가 들어 있습니다"}
suite_file_entry:
  en: "an entry of 'files' is neither a path nor an object with 'path' and 'content'"
  ko: "'files'의 항목이 경로도 아니고 'path'와 'content'를 가진 객체도 아닙니다"
suite_files_too_large: {en: "its files are over {size} MB, or over {count:,} in number", ko: "파일이 {size}MB 또는 {count:,}개를 넘습니다"}
suite_no_prompt: {en: "it has no prompt", ko: "프롬프트가 없습니다"}
suite_needs_history: {en: "it continues a saved conversation", ko: "저장된 대화를 이어 가는 케이스입니다"}
suite_needs_mcp: {en: "it needs MCP tools", ko: "MCP 도구가 필요합니다"}
suite_script_reaches_out: {en: "its script {name} uses files outside the case's folder", ko: "{name} 스크립트가 케이스 폴더 밖의 파일을 사용합니다"}

suite_no_match: {en: "no check here matches it", ko: "대응하는 검사가 없습니다"}
suite_key_unread: {en: "that key is not read here", ko: "여기서는 읽지 않는 키입니다"}
suite_tests_file_format:
  en: "a config's tests are read only from YAML, JSON and JSON Lines files"
  ko: "설정 파일이 가리키는 테스트는 YAML, JSON, JSON Lines 형식만 읽습니다"
suite_tests_file_nested:
  en: "only the files that the config itself names are read"
  ko: "설정 파일에서 직접 지정한 파일만 읽습니다"
suite_no_words: {en: "it has no words for the judge, only the keys {keys}", ko: "채점할 문장 없이 다음 키만 있습니다: {keys}"}
suite_bad_rule: {en: "it cannot be checked ({error})", ko: "검사할 수 없습니다({error})"}
suite_transformed: {en: "it applies to a transformed output", ko: "변환한 출력에 적용되는 검사입니다"}
suite_no_such_tool: {en: "a run here has no tool {tool}", ko: "여기서 실행할 때는 {tool} 도구가 없습니다"}
suite_always_loaded:
  en: "the skill is always loaded here. `autoresearch trigger` measures whether it is chosen"
  ko: "여기서는 스킬을 항상 불러옵니다. 스킬이 선택되는지는 `autoresearch trigger`로 측정합니다"
suite_trace_format: {en: "its pattern depends on the format of Claude Code's trace", ko: "패턴이 Claude Code의 기록 형식에 의존합니다"}

suite_model_written:
  en: "The checklist is model-written. Once you have read it, remove its `model_written` line."
  ko: "체크리스트는 모델이 작성한 것입니다. 읽어 본 뒤 `model_written` 줄을 지우세요."
suite_not_used:
  en: "{file} is not used beside {used}. To use it, name it in --test-inputs-file."
  ko: "{used}이(가) 있어 {file}은(는) 사용하지 않습니다. 사용하려면 --test-inputs-file로 지정하세요."
suite_broken: {en: "Passed over: {error}", ko: "읽지 못해 건너뜁니다: {error}"}
suite_no_criteria:
  en: "Left out, because they have no criteria and there is no checklist: {count} of {all} inputs. `{command}` drafts a checklist for all."
  ko: "입력 {all}개 중 {count}개는 채점 기준도 체크리스트도 없어 제외했습니다. `{command}` 명령으로 전체에 쓸 체크리스트를 만들 수 있습니다."
