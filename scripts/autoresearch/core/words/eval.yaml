drafted_by:
  en: "Model-written, by {model}. Read it and change what is wrong: autoresearch never overwrites this file."
  ko: "모델({model})이 작성한 초안입니다. 읽어 보고 맞지 않는 부분은 고쳐 주세요. autoresearch는 이 파일을 덮어쓰지 않습니다."
fits_description: {en: "The output fits this in substance: {text}", ko: "출력이 다음 설명에 부합한다: {text}"}
criteria: {en: "{count} criteria", ko: "기준 {count}개"}
no_skill: {en: no skill, ko: 스킬 없음}
eval_item_columns: {en: "Item | Passes | 95% interval | Other | Question", ko: "항목 | 통과율 | 95% 구간 | 비교 대상 | 질문"}
eval_input_columns: {en: "Input | Score | 95% interval | Other | What failed", ko: "입력 | 점수 | 95% 구간 | 비교 대상 | 통과하지 못한 항목"}
eval_lowest_only:
  en: "The {shown} lowest of {count} inputs. --json has them all."
  ko: "입력 {count}개 중 점수가 낮은 {shown}개입니다. 전체 결과는 --json으로 볼 수 있습니다."
eval_always_pass:
  en: "Always pass, so they leave nothing to improve: {items}"
  ko: "항상 통과해 개선할 여지가 없는 항목: {items}"
eval_never_pass:
  en: "Never pass, so either the skill or the question is at fault: {items}"
  ko: "한 번도 통과하지 못한 항목(스킬이나 질문을 점검하세요): {items}"
eval_unsteady:
  en: "The judge disagrees with itself, so sharpen these or give them a check: {items}"
  ko: "같은 출력에 대한 판정이 엇갈린 항목(질문을 더 분명히 하거나 check를 쓰세요): {items}"
eval_steady:
  en: "The judge gave the same verdicts on the outputs that it saw twice ({count})."
  ko: "출력 {count}개를 다시 채점했으며 판정은 모두 같았습니다."
eval_score:
  en: "Score {result.score:.2f} (95% interval {result.low:.2f} ~ {result.high:.2f}). Inputs: {count}. Spent: ${result.spent:.2f}."
  ko: "점수 {result.score:.2f} (95% 구간 {result.low:.2f} ~ {result.high:.2f}), 입력 {count}개, 비용 ${result.spent:.2f}"
eval_against:
  en: "Against {name} ({other.score:.2f}): {other.gain:+.2f} ({other.gain_low:+.2f} ~ {other.gain_high:+.2f}). {verdict}"
  ko: "{name}({other.score:.2f}) 대비 {other.gain:+.2f} ({other.gain_low:+.2f} ~ {other.gain_high:+.2f}). {verdict}"
eval_better: {en: The skill is better., ko: 현재 스킬이 더 낫습니다.}
eval_worse: {en: The skill is worse., ko: 현재 스킬이 더 나쁩니다.}
eval_unclear: {en: These inputs show no clear difference., ko: 이 입력만으로는 차이가 뚜렷하지 않습니다.}
eval_meets: {en: "That meets --min-score {result.min_score:g}.", ko: "최소 점수 기준({result.min_score:g})을 충족합니다."}
eval_below:
  en: "{result.score:.4f} is below --min-score {result.min_score:g}."
  ko: "점수({result.score:.4f})가 최소 기준({result.min_score:g})에 못 미칩니다."
