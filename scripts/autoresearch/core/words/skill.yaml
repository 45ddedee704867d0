verdict_running: {en: "The run is still going.", ko: "아직 실행 중입니다."}
verdict_stopped: {en: "The run stopped before its end, and can be resumed.", ko: "실행이 도중에 멈췄으며, 이어서 실행할 수 있습니다."}
verdict_unconfirmed_log:
  en: "The score went from {before:.2f} to {after:.2f}, which was not confirmed on unseen inputs."
  ko: "점수 변화는 {before:.2f} → {after:.2f}이며, 새 입력으로 검증한 결과는 아닙니다."
verdict_dry_run:
  en: "This was a dry run, and nothing in the skill's folder changed."
  ko: "시험 실행이므로 스킬 폴더는 전혀 바뀌지 않았습니다."
verdict_meets_target:
  en: "SKILL.md is unchanged: it already meets its target."
  ko: "이미 목표 점수를 충족하고 있어 SKILL.md를 그대로 두었습니다."
verdict_no_change:
  en: "SKILL.md is unchanged: no edit was shown to help."
  ko: "효과가 확인된 수정이 없어 SKILL.md를 그대로 두었습니다."
verdict_applied: {en: "Applied to SKILL.md: {finding}.", ko: "SKILL.md에 적용했습니다: {finding}."}
verdict_applied_anyway: {en: "Applied to SKILL.md as you asked, although {finding}.", ko: "요청대로 SKILL.md에 적용했지만, {finding}."}
verdict_undone: {en: "Applied, and later undone: {finding}.", ko: "적용했다가 되돌렸습니다: {finding}."}
verdict_proposed: {en: "Saved as a proposal, with SKILL.md unchanged: {finding}.", ko: "SKILL.md는 그대로 두고 제안으로 저장했습니다: {finding}."}
verdict_changed_meanwhile:
  en: "Saved as a proposal, because SKILL.md was edited during the run: {finding}."
  ko: "실행 중에 SKILL.md가 바뀌어 적용하지 않고 제안으로 저장했습니다: {finding}."
finding_confirmed:
  en: "the score rose from {before:.2f} to {after:.2f}, a gain confirmed on {pairs} unseen inputs"
  ko: "새 입력 {pairs}개에서 점수 향상({before:.2f} → {after:.2f})을 확인했습니다"
finding_not_confirmed:
  en: "no gain was confirmed on {pairs} unseen inputs ({before:.2f} to {after:.2f})"
  ko: "새 입력 {pairs}개에서는 점수 향상이 입증되지 않았습니다({before:.2f} → {after:.2f})"
finding_required_item_worse: {en: "a required item got worse on unseen inputs", ko: "새 입력에서 필수 항목이 나빠졌습니다"}
finding_held_back_worse: {en: "your own held-back inputs got worse", ko: "따로 남겨 둔 입력에서 점수가 떨어졌습니다"}
finding_too_few_inputs: {en: "there were too few unseen inputs to confirm a gain", ko: "검증에 쓸 새 입력이 부족했습니다"}
finding_no_budget: {en: "the cap ran out before a gain could be confirmed", ko: "검증을 마치기 전에 비용 한도에 도달했습니다"}

score_columns: {en: "Before | After | Change | 95% interval", ko: "이전 | 이후 | 변화 | 95% 구간"}
scores_from_confirmation:
  en: "Both scores come from fresh runs on {pairs} inputs that the mutator never saw, {written} of them model-written. A small gain that passes tends to be overstated, so go by the interval."
  ko: "두 점수 모두 수정 모델이 본 적 없는 입력 {pairs}개(그중 {written}개는 모델이 작성)로 새로 측정했습니다. 작은 향상은 실제보다 크게 측정되기 쉬우니 구간을 기준으로 판단하세요."
earlier_attempts:
  en: "Earlier runs that tested a result against this same text: {count}. The test is stricter, and the interval wider, to allow for them."
  ko: "같은 내용으로 이미 {count}번 검증을 시도했으므로 기준을 더 엄격하게, 구간을 더 넓게 잡았습니다."
scores_from_baseline:
  en: "The score is the baseline's. Inputs measured: {count}."
  ko: "입력 {count}개로 측정한 기준 점수입니다."
to_apply: {en: "To apply the proposal:", ko: "제안을 적용하려면 다음 명령을 실행하세요."}
to_apply_anyway: {en: "To apply the proposal all the same:", ko: "그래도 제안을 적용하려면 다음 명령을 실행하세요."}
run: {en: Run, ko: 실행 정보}
skill: {en: Skill, ko: 스킬}
started: {en: Started, ko: 시작}
ended: {en: Ended, ko: 종료}
round_counts: {en: "Rounds: {total} ({kept} kept, {reverted} reverted)", ko: "총 {total}라운드 (유지 {kept}, 롤백 {reverted})"}
stop_target: {en: "The search stopped because the target held.", ko: "목표 점수를 연속으로 달성해 탐색을 마쳤습니다."}
stop_rounds: {en: "The search stopped at its last round.", ko: "최대 라운드에 도달해 탐색을 마쳤습니다."}
stop_cost: {en: "The search stopped to stay within the cap.", ko: "비용 한도를 지키기 위해 탐색을 마쳤습니다."}
stop_plateau: {en: "The search stopped because the score had ceased to rise.", ko: "점수가 더 오르지 않아 탐색을 마쳤습니다."}
cut_off:
  en: "{count} of {outputs} outputs were cut off at --max-output-tokens, and judged as they stood."
  ko: "출력 {outputs}개 중 {count}개가 --max-output-tokens 한도에서 잘렸으며, 잘린 그대로 채점했습니다."
kept_edits: {en: Kept edits, ko: 유지한 수정}
kept_columns: {en: "Round | Edit | Effect", ko: "라운드 | 수정 내용 | 효과"}
best_edit: {en: most effective, ko: 가장 효과적}
effects_are_estimates:
  en: "Effects are the search's estimates, each given the other kept edits, with a 95% interval."
  ko: "효과는 나머지 수정을 함께 적용했을 때를 기준으로 탐색 중에 추정한 값이며, 괄호 안은 95% 구간입니다."
reverted_edits: {en: Reverted edits, ko: 롤백한 수정}
reverted_columns: {en: "Round | Edit | Why | Effect", ko: "라운드 | 수정 내용 | 이유 | 효과"}
none: {en: None., ko: 없습니다.}
pass_rates: {en: Pass rate by item, ko: 항목별 통과율}
item_columns: {en: "Item | Question | Before | After", ko: "항목 | 질문 | 이전 | 이후"}
not_measurable_list:
  en: "Not measurable, and left out, because they ask for an action that a run without tools cannot take:"
  ko: "다음 기준은 도구 없이는 할 수 없는 행동을 요구하므로 측정에서 제외했습니다."
diff: {en: Diff, ko: 변경 내역}
cost: {en: Cost, ko: 비용}
cost_columns:
  en: "Model | Calls | Input tokens | Cache writes | Cache reads | Output tokens | Dollars"
  ko: "모델 | 호출 | 입력 토큰 | 캐시 쓰기 | 캐시 읽기 | 출력 토큰 | 금액"
cost_total: {en: "In all ${spent:.2f}, of a cap of ${cap:.2f}.", ko: "총 ${spent:.2f} (한도 ${cap:.2f})"}
cost_unconfirmed:
  en: "That includes ${dollars:.2f}, unconfirmed, for calls that never answered ({calls}), each counted at its greatest possible cost."
  ko: "응답을 받지 못한 호출 {calls}건은 최대 비용으로 계산해 미확정 금액(${dollars:.2f})으로 합계에 넣었습니다."
cost_from_rounds:
  en: "The listed rounds used {input:,} input and {output:,} output tokens: about ${dollars:.4f} at the prices of {model}."
  ko: "기록된 라운드에서 입력 {input:,}토큰, 출력 {output:,}토큰을 사용했습니다. {model} 단가 기준으로 약 ${dollars:.4f}입니다."

reason_on_trial: {en: Still on trial, ko: 아직 시험 중}
reason_likely_gain: {en: It very likely helps, ko: 도움이 될 가능성이 높음}
reason_no_lower: {en: The score was no lower, ko: 점수가 떨어지지 않음}
reason_lower_score: {en: The score fell, ko: 점수가 떨어짐}
reason_no_gain: {en: It did not help, ko: 효과가 없음}
reason_small_gain: {en: Its gain is too small to be worth the text, ko: 효과가 너무 작음}
reason_unproven: {en: Too little evidence that it helps, ko: 효과가 있다는 근거가 부족함}
reason_displaced: {en: It does not fit beside a better edit, ko: 더 나은 수정과 함께 적용할 수 없음}
reason_required_item_worse: {en: It made a required item worse, ko: 필수 항목이 나빠짐}
reason_refused_no_change: {en: "Not run: it changes nothing", ko: "실행 안 함: 바뀌는 내용이 없음"}
reason_refused_no_match: {en: "Not run: its passage is not in the skill", ko: "실행 안 함: 고칠 구절이 스킬에 없음"}
reason_refused_several_matches: {en: "Not run: its passage occurs more than once", ko: "실행 안 함: 고칠 구절이 여러 곳에 있음"}
reason_refused_repeat: {en: "Not run: it repeats an earlier edit", ko: "실행 안 함: 앞선 수정과 같음"}
reason_refused_too_large: {en: "Not run: it rewrites too much", ko: "실행 안 함: 너무 많은 부분을 고침"}
reason_refused_quotes_input: {en: "Not run: it quotes a test input", ko: "실행 안 함: 테스트 입력을 그대로 인용함"}
reason_refused_shell_command: {en: "Not run: it adds a shell command", ko: "실행 안 함: 셸 명령을 추가함"}
reason_refused_size_limit: {en: "Not run: the skill would pass its size limit", ko: "실행 안 함: 스킬 크기 한도를 넘음"}
reason_refused_frontmatter: {en: "Not run: it would change the frontmatter", ko: "실행 안 함: 프론트매터를 바꿈"}
