library_plan:
  en: "Skills: {skills}, of which {unchanged} unchanged. Likely cost ${dollars:.2f}, if outputs are about {tokens:,} tokens; cap ${cap:.2f}."
  ko: "스킬 {skills}개(변경 없음 {unchanged}개). 출력이 약 {tokens:,}토큰이라면 예상 비용은 ${dollars:.2f}입니다. 한도 ${cap:.2f}"
library_plan_over_cap:
  en: "The cap will not cover that. Scores come first, and the same command goes on where it ends. --max-cost {dollars} would do it all."
  ko: "한도가 예상 비용보다 적습니다. 점수부터 측정하며, 같은 명령을 다시 실행하면 멈춘 곳부터 이어 갑니다. 한 번에 끝내려면 --max-cost {dollars} 옵션을 주세요."
library_done_scores: {en: "First scores are in. Spent: ${spent:.2f}.", ko: "1차 점수를 측정했습니다. 비용 ${spent:.2f}"}
library_done_ranks:
  en: "Looked again at {count} that may be among the worst. Spent: ${spent:.2f}."
  ko: "최하위권일 수 있는 {count}개를 더 측정했습니다. 비용 ${spent:.2f}"
library_done_gains: {en: "Compared with no skill. Spent: ${spent:.2f}.", ko: "스킬이 없을 때와 비교했습니다. 비용 ${spent:.2f}"}
library_done_triggers: {en: "Measured triggering. Spent: ${spent:.2f}.", ko: "스킬이 제때 호출되는지 측정했습니다. 비용 ${spent:.2f}"}
library_done_open_gains:
  en: "Looked again at {count} whose gain was unclear. Spent: ${spent:.2f}."
  ko: "효과가 불분명한 {count}개를 더 측정했습니다. 비용 ${spent:.2f}"
library_capped:
  en: "The cap was reached, with {count} unfinished. The same command goes on, and pays for nothing twice."
  ko: "비용 한도에 도달해 {count}개를 끝내지 못했습니다. 같은 명령을 다시 실행하면 남은 부분만 측정합니다."
library_stopped:
  en: "It stopped early. What was measured is stored. {cause}"
  ko: "도중에 중단되었습니다. 측정한 결과는 저장되어 있습니다. 원인: {cause}"
library_cap_too_small:
  en: "The cap has no room for one call, with {count} unfinished. Raise --max-cost."
  ko: "비용 한도가 호출 한 번에도 모자라 {count}개를 끝내지 못했습니다. --max-cost를 높이세요."

library_title: {en: Your skills, ko: 스킬 현황}
library_columns:
  en: "Skill | Score | Gain over no skill | Fires | Misfires | Size | Uses | Next step"
  ko: "스킬 | 점수 | 스킬 없음 대비 | 호출 | 오호출 | 크기 | 사용 | 다음 단계"
library_headline:
  en: "Skills: {skills}. Better than no skill: {helps}; worse: {harms}; no clear difference: {unclear}. Spent: ${spent:.2f}."
  ko: "스킬 {skills}개 중 없을 때보다 나음 {helps}개, 나쁨 {harms}개, 차이가 뚜렷하지 않음 {unclear}개. 비용 ${spent:.2f}"
library_legend:
  en: "Intervals are 95%. Fires: of requests meant for the skill. Misfires: of near misses. Size is in characters."
  ko: "구간은 95% 기준입니다. 호출은 이 스킬이 맡아야 할 요청 중, 오호출은 비슷하지만 맡으면 안 되는 요청 중 호출된 횟수입니다. 크기는 글자 수입니다."
library_drafted:
  en: "* On tests that a model drafted from the skill, which favours it. They are kept outside its folder; --json has their paths."
  ko: "* 모델이 스킬을 보고 작성한 테스트 초안으로 측정해 스킬에 유리할 수 있습니다. 초안은 스킬 폴더 밖에 있으며 경로는 --json으로 볼 수 있습니다."
library_name_only:
  en: "The list of skills has no room for these descriptions, so the model sees only the names: {names}"
  ko: "스킬 목록에 자리가 없어 설명 없이 이름만 모델에 전달되는 스킬: {names}"
library_not_scored: {en: "{name} is not scored, since {reason}.", ko: "{name}의 점수는 측정하지 않았습니다: {reason}."}
library_hidden:
  en: "{folder} is never chosen: {other} has the same name, and takes its place. Rename one of them."
  ko: "{folder} 스킬은 이름이 같은 {other}에 가려져 선택되지 않습니다. 둘 중 하나의 이름을 바꾸세요."
library_cut_off:
  en: "Outputs that were cut off, and judged as they stood: {names}. Raise --max-output-tokens."
  ko: "도중에 잘린 채로 채점된 출력: {names}. --max-output-tokens를 높이세요."
library_unanswered:
  en: "Outputs that were refused or empty, and count as failures: {names}. Do not act on these rows before you know why."
  ko: "거부되었거나 비어 있어 실패로 처리된 출력: {names}. 원인을 확인하기 전에는 이 스킬들의 수치를 믿지 마세요."
library_page: {en: "Page: {path}", ko: "페이지: {path}"}

library_step_mend: {en: "Mend it: {reason}", ko: "문제를 해결하세요: {reason}"}
library_step_retry: {en: "A model failed on it. {reason}", ko: "모델 호출에 실패했습니다. 원인: {reason}"}
library_step_make_room:
  en: "The model sees only the skill's name, so a better description would not help. Shorten descriptions, or remove skills."
  ko: "모델에 스킬 이름만 전달되고 있어 설명을 다듬어도 효과가 없습니다. 설명을 줄이거나 스킬을 정리하세요."
library_step_apply: {en: "Apply the confirmed proposal.", ko: "검증된 제안을 적용하세요."}
library_step_trigger: {en: "Tune the description: the skill is not chosen when it should be, or is when it should not.", ko: "필요할 때 호출되지 않거나 엉뚱한 요청에 호출됩니다. 설명을 다듬으세요."}
library_step_unmeasurable: {en: "None: it cannot be scored here.", ko: "여기서는 점수를 측정할 수 없습니다."}
library_step_unfinished: {en: "Finish measuring.", ko: "남은 측정을 이어서 하세요."}
library_step_harms: {en: "The model does better without the skill. Remove it, or improve it.", ko: "스킬이 없을 때 결과가 더 좋습니다. 스킬을 지우거나 개선하세요."}
library_step_not_needed:
  en: "The model passes these tests without the skill. Try harder ones before you remove it."
  ko: "스킬 없이도 이 테스트를 통과합니다. 스킬을 지우기 전에 더 어려운 입력으로 확인해 보세요."
library_step_init: {en: "There is room to improve. Give the skill tests of its own first.", ko: "개선할 여지가 있습니다. 먼저 이 스킬의 테스트를 만드세요."}
library_step_run: {en: "There is room to improve. Optimize the skill.", ko: "개선할 여지가 있습니다. 스킬을 최적화하세요."}
library_step_harder: {en: "It met its target on the inputs tried. Look for inputs on which it fails.", ko: "측정한 입력에서는 목표 점수를 충족했습니다. 실패할 만한 입력을 찾아보세요."}
library_step_copy:
  en: "{step} An update would undo any change to a plugin's skill, so make a copy of your own."
  ko: "{step} 플러그인 스킬은 업데이트하면 수정한 내용이 사라지므로 내 스킬 폴더에 복사해서 작업하세요."
library_step_copied:
  en: "{step} An update would undo any change to a plugin's skill. You have one of this name, so work on that."
  ko: "{step} 플러그인 스킬은 업데이트하면 수정한 내용이 사라집니다. 내 스킬 폴더에 있는 같은 이름의 스킬에서 작업하세요."
library_short_retry: {en: retry, ko: 다시 시도}
library_short_make_room: {en: make room, ko: 목록 정리}
library_short_copied: {en: use yours, ko: 내 스킬 사용}
library_short_mend: {en: mend, ko: 문제 해결}
library_short_apply: {en: apply, ko: 제안 적용}
library_short_trigger: {en: trigger, ko: 설명 다듬기}
library_short_unmeasurable: {en: none, ko: 측정 불가}
library_short_unfinished: {en: go on, ko: 이어서 측정}
library_short_harms: {en: remove?, ko: 삭제 검토}
library_short_not_needed: {en: needed?, ko: 필요성 확인}
library_short_init: {en: init, ko: 테스트 작성}
library_short_run: {en: run, ko: 최적화}
library_short_harder: {en: harder, ko: 어려운 입력}
library_short_copy: {en: copy, ko: 복사}
