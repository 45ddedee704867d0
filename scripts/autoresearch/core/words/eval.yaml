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
  en: "Against {name} ({other.score:.2f}): {other.gain:+.2f} ({other.gain_low:+.2f} ~ {other.gain_high:+.2f}).{again} {verdict}"
  ko: "{name}({other.score:.2f}) 대비 {other.gain:+.2f} ({other.gain_low:+.2f} ~ {other.gain_high:+.2f}).{again} {verdict}"
eval_better: {en: The skill is better., ko: 현재 스킬이 더 낫습니다.}
eval_worse: {en: The skill is worse., ko: 현재 스킬이 더 나쁩니다.}
eval_unclear: {en: These inputs show no clear difference., ko: 이 입력만으로는 차이가 뚜렷하지 않습니다.}
eval_meets: {en: "That meets --min-score {result.min_score:g}.", ko: "최소 점수 기준({result.min_score:g})을 충족합니다."}
eval_below:
  en: "{result.score:.4f} is below --min-score {result.min_score:g}."
  ko: "점수({result.score:.4f})가 최소 기준({result.min_score:g})에 못 미칩니다."
eval_plan:
  en: "{path}: inputs {inputs}, items {items}, outputs to pay for {new}; cap ${cap:.2f}."
  ko: "{path}: 입력 {inputs}개, 항목 {items}개, 새로 만들 출력 {new}개, 비용 한도 ${cap:.2f}"
eval_progress: {en: "Scored {done} of {count}, for ${spent:.2f}.", ko: "{count}개 중 {done}개 채점 완료, 비용 ${spent:.2f}"}
eval_cap_short:
  en: "At this rate all the outputs would cost about ${need:.2f}, and the cap is ${cap:g}. Raise --max-cost, or give fewer inputs."
  ko: "이대로면 전체 출력에 약 ${need:.2f}가 드는데 비용 한도는 ${cap:g}입니다. --max-cost를 올리거나 입력을 줄여 주세요."
eval_resumes:
  en: "What was paid for is stored, and another `eval` goes on from there."
  ko: "이미 비용을 낸 결과는 저장되어 있어, `eval`을 다시 실행하면 이어서 진행합니다."
eval_no_rejudge:
  en: "The cap left no room to ask the judge twice, so its consistency was not checked."
  ko: "비용 한도가 부족해 재채점을 하지 못했으므로, 판정이 일관적인지는 확인하지 못했습니다."
eval_reused:
  en: "{count} of {outputs} outputs were stored from before. --fresh pays for new ones."
  ko: "출력 {outputs}개 중 {count}개는 저장된 것을 다시 썼습니다. 새로 만들려면 --fresh를 쓰세요."
eval_cut_off:
  en: "{count} of {outputs} outputs were cut off at a limit, and judged as they stood."
  ko: "출력 {outputs}개 중 {count}개가 한도에서 잘렸으며, 잘린 그대로 채점했습니다."
eval_not_measurable:
  en: "Not measurable without tools, so left out: {question}"
  ko: "도구 없이는 측정할 수 없어 제외한 기준: {question}"
eval_refused_by_model:
  en: "The model refused input {id}, so that output fails every item ({reason})."
  ko: "모델이 입력({id})을 거절해 해당 출력은 모든 항목에서 불합격입니다({reason})."
eval_refused_by_judge:
  en: "The judge refused an output for input {id}, so that output has no score ({reason})."
  ko: "채점 모델이 입력({id})의 출력 채점을 거절해 점수에서 제외했습니다({reason})."
eval_more_refusals: {en: "--json names {count} more refusals.", ko: "나머지 거절 {count}건은 --json으로 볼 수 있습니다."}
eval_agreement:
  en: "{id}: the judge agrees with {agreed} of your {corrections} corrections."
  ko: "{id}: 직접 매긴 판정 {corrections}개 중 {agreed}개가 채점 모델의 판정과 일치합니다."
eval_guided:
  en: "Guided by the others it agrees with {agreed_guided}, so they guide it."
  ko: "나머지 판정을 예시로 주면 {agreed_guided}개가 일치하므로 채점에 반영합니다."
eval_not_guided:
  en: "Guided by the others it agrees with {agreed_guided}, but that was not a clear gain on both passes and failures, so they do not guide it."
  ko: "나머지 판정을 예시로 주면 {agreed_guided}개가 일치하지만, 합격과 불합격 양쪽에서 나아졌다고 보기 어려워 채점에 반영하지 않습니다."
eval_new_skill:
  en: "The skill is new since that revision, so there is nothing to compare it with."
  ko: "해당 리비전에는 없던 새 스킬이라 비교 없이 채점만 했습니다."
eval_looks_again:
  en: "To tell a loss from chance, the inputs that differ are run again. Pairs: {pairs}."
  ko: "점수 하락이 우연인지 가리기 위해 차이가 난 입력을 {pairs}쌍 더 실행합니다."
eval_extra_pairs:
  en: " {pairs} more pairs were run on the inputs that differed."
  ko: " 차이가 난 입력은 {pairs}쌍 더 실행했습니다."
eval_gate_passed: {en: "No loss was measured.", ko: "측정된 점수 하락은 없습니다."}
eval_gate_worse:
  en: "Failed: the score fell by more than chance, over all inputs or on the one that lost most."
  ko: "실패: 전체 입력에서, 또는 가장 크게 하락한 입력에서 우연으로 보기 어려울 만큼 점수가 떨어졌습니다."
eval_not_scored: {en: "The skill was not scored. The command's log says why.", ko: "스킬을 채점하지 못했습니다. 원인은 명령의 로그에 있습니다."}
eval_setup: {en: "How it was scored", ko: "채점 조건"}
eval_gate_unchecked:
  en: "--fail-if-worse cannot pass, because a required item cannot be checked ({items}). Provide what it needs, such as a sandbox, or take `required` off it."
  ko: "필수 항목({items})을 확인할 수 없어 --fail-if-worse를 통과시킬 수 없습니다. 샌드박스 등 필요한 도구를 갖추거나 해당 항목의 `required`를 빼세요."
eval_gate_required: {en: "Failed: required items got worse: {items}.", ko: "실패: 필수 항목({items})이 나빠졌습니다."}
score_nothing_measurable:
  en: "Left out, because none of their criteria is measurable: inputs {inputs}."
  ko: "측정할 수 있는 기준이 없어 제외한 입력: {inputs}"
score_nothing_applies:
  en: "Left out, because no item applies to them: inputs {inputs}."
  ko: "해당하는 항목이 없어 제외한 입력: {inputs}"
score_not_applicable:
  en: "{item} is not scored on {count} of {inputs} inputs, where this does not hold: {condition}"
  ko: "{item} 항목은 입력 {inputs}개 중 다음 조건에 맞지 않는 {count}개에서는 채점하지 않습니다: {condition}"
score_corrections_unused:
  en: "Corrections that name no judged item of the checklist, and so are not used: {count}."
  ko: "직접 매긴 판정 중 {count}개는 모델이 채점하는 항목에 해당하지 않아 쓰지 않습니다."
