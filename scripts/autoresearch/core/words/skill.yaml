verdict_running: {en: "The run is still going.", ko: "아직 실행 중입니다."}
verdict_stopped: {en: "The run stopped before its end.", ko: "실행이 도중에 멈췄습니다."}
verdict_had_applied: {en: "It had already written its result to SKILL.md.", ko: "결과는 멈추기 전에 SKILL.md에 적용되었습니다."}
verdict_had_not_applied: {en: "SKILL.md is unchanged.", ko: "SKILL.md는 바뀌지 않았습니다."}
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
verdict_applied: {en: "Applied to {files}: {finding}.", ko: "{files}에 적용했습니다. {finding}."}
verdict_applied_anyway: {en: "Applied to {files} as you asked, although {finding}.", ko: "요청대로 {files}에 적용했지만, {finding}."}
verdict_applied_some:
  en: "The edits applied ({edits}) give a text that was not itself confirmed. For the whole proposal, {finding}."
  ko: "수정 {edits}번을 적용했으며, 이렇게 만든 내용을 따로 검증한 것은 아닙니다. 제안 전체로는 {finding}."
verdict_undone: {en: "Applied, and later undone: {finding}.", ko: "적용했다가 되돌렸습니다. {finding}."}
verdict_rejected: {en: "You rejected the proposal. In the run, {finding}.", ko: "제안을 거절했습니다. 실행 당시에는 {finding}."}
verdict_proposed: {en: "Saved as a proposal, with SKILL.md unchanged: {finding}.", ko: "SKILL.md는 그대로 두고 제안으로 저장했습니다. {finding}."}
verdict_unmeasured:
  en: "The run could not measure all that matters: {reason}."
  ko: "실행에서 측정하지 못한 부분이 있습니다: {reason}."
verdict_changed_meanwhile:
  en: "Saved as a proposal, because the skill was edited during the run: {finding}."
  ko: "실행 중에 스킬이 바뀌어 적용하지 않고 제안으로 저장했습니다. {finding}."
unseen_inputs: {en: "{pairs} unseen inputs, {own} of them your own", ko: "새 입력 {pairs}개(사용자 입력 {own}개 포함)"}
unseen_inputs_written: {en: "{pairs} unseen inputs, 0 of them your own", ko: "새 입력 {pairs}개(사용자 입력 0개, 모두 모델이 작성)"}
finding_confirmed:
  en: "a gain of {low} to {high} (95% interval) was confirmed on {inputs}; the score rose from {before:.2f} to {after:.2f}"
  ko: "{inputs}에서 향상을 확인했습니다. 개선 폭은 {low}에서 {high} 사이(95% 구간)이고, 점수는 {before:.2f} → {after:.2f}입니다"
finding_not_confirmed:
  en: "no gain was confirmed on {inputs}; the change lies between {low} and {high} (95% interval)"
  ko: "{inputs}에서 향상이 입증되지 않았습니다. 변화는 {low}에서 {high} 사이(95% 구간)입니다"
finding_on: {en: "{finding} (tested on {inputs})", ko: "{finding}. {inputs} 기준입니다"}
finding_required_item_worse: {en: "a required item got worse: {items}", ko: "필수 항목({items})이 나빠졌습니다"}
finding_held_back_worse: {en: "your own held-back inputs got worse", ko: "따로 남겨 둔 사용자 입력에서 점수가 떨어졌습니다"}
finding_reads_worse:
  en: "the score rose, but a blind reader preferred the original's outputs"
  ko: "점수는 올랐으나 블라인드 비교에서는 원본의 출력이 더 낫다고 나왔습니다"
finding_gives_away:
  en: "a model found that the added text gives away a private fact from a captured input"
  ko: "추가한 내용에 수집한 입력의 사적인 정보가 드러난다고 모델이 판단했습니다"
finding_privacy_unchecked:
  en: "the score rose, but no model could tell whether the added text gives away a private fact from a captured input, so read the diff first"
  ko: "점수는 올랐으나, 추가한 내용에 수집한 입력의 사적인 정보가 드러나는지 모델로 확인하지 못했으니 변경 내용을 먼저 읽어 보세요"
finding_may_read_answers:
  en: "the score rose with code that may have read the expected answers, or ended the check early; read that code first"
  ko: "점수는 올랐으나, 에이전트의 코드가 정답을 읽었거나 검사를 일찍 끝냈을 수 있으니 그 코드를 먼저 확인해 보세요"
finding_too_few_inputs: {en: "there were too few unseen inputs to confirm a gain", ko: "검증에 쓸 새 입력이 부족했습니다"}
finding_no_unseen_inputs:
  en: "no gain could be confirmed, because the new inputs kept the answers of cases that the search had seen"
  ko: "새로 쓴 입력의 정답이 탐색에 쓴 사례와 같아서 향상을 검증할 수 없었습니다"
finding_original_cut_off:
  en: "no gain could be confirmed, because most of the original's outputs were cut off at a limit"
  ko: "원본의 출력이 대부분 한도에서 잘려 향상을 검증할 수 없었습니다"
finding_no_budget: {en: "the cap ran out before a gain could be confirmed", ko: "검증을 마치기 전에 비용 한도에 도달했습니다"}

next_resume: {en: "To go on where it stopped:", ko: "멈춘 곳부터 이어서 실행하려면 다음 명령을 쓰세요."}
next_resume_with_cap: {en: "To go on, resume it with a higher cap:", ko: "한도를 높여서 이어서 실행하세요."}
next_resume_in_python:
  en: "It has Python checks, so resume it from Python: call optimize with resume=True and the same checklist."
  ko: "Python 검사가 들어 있는 실행입니다. Python에서 같은 체크리스트와 resume=True로 optimize를 호출해 이어서 실행하세요."
next_not_resumable:
  en: "It cannot be resumed. Remove the cause, then start a new run."
  ko: "이어서 실행할 수 없습니다. 원인을 해결한 뒤 새로 실행하세요."
next_superseded: {en: "It cannot be resumed, because a later run has started.", ko: "그 뒤에 시작한 실행이 있어서 이어서 실행할 수 없습니다."}
next_harder: {en: "To find inputs on which it fails:", ko: "이 스킬이 실패할 만한 입력을 찾으려면 다음 명령을 실행하세요."}
next_no_longer_fits:
  en: "The passages that the proposal changes have been edited since, so it no longer fits. To start a new run:"
  ko: "제안이 고치려던 구절이 그사이 바뀌어 적용할 수 없습니다. 새로 실행하려면 다음 명령을 쓰세요."
next_already_there: {en: "The skill has these edits already.", ko: "이 수정은 이미 스킬에 들어 있습니다."}
next_reject:
  en: "Do not apply this proposal: {reason}. To dismiss it:"
  ko: "{reason} 이 제안은 적용하지 않는 것이 좋습니다. 거절하려면 다음 명령을 실행하세요."
against_required_item_worse: {en: "it breaks what your checklist requires ({items})", ko: "필수 항목({items})이 나빠지므로"}
against_held_back_worse: {en: "it does worse on your own inputs", ko: "사용자 입력에서 점수가 떨어지므로"}
against_reads_worse: {en: "it meets the checklist, but its outputs read worse", ko: "체크리스트 점수와 달리 출력의 질은 떨어지므로"}
against_gives_away: {en: "it seems to give away a private fact from a captured input", ko: "수집한 입력의 사적인 정보가 드러나는 것으로 보이므로"}
next_confirm: {en: "To finish the confirmation, resume with a higher cap:", ko: "검증을 마저 하려면 한도를 높여서 이어서 실행하세요."}
next_test_further:
  en: "It looks promising. The next run goes on testing it, and this run's evidence counts:"
  ko: "유망한 제안입니다. 다시 실행하면 지금까지의 근거에 더해 검증을 이어 갑니다."
next_waiting: {en: "Still waiting: {edits}. To apply:", ko: "남은 수정은 {edits}번입니다. 적용하려면 다음 명령을 실행하세요."}
next_undo:
  en: "The run advised against this proposal: {reason}. To take it back:"
  ko: "{reason} 적용을 권하지 않는 제안입니다. 되돌리려면 다음 명령을 실행하세요."
next_apply_rest:
  en: "Rejected, or no longer fitting: {edits}. To apply the rest, which were only tested with all the edits:"
  ko: "수정 {edits}번은 거절했거나 더 이상 적용할 수 없습니다. 나머지만 따로 검증한 것은 아니지만, 적용하려면 다음 명령을 실행하세요."

blind_tally:
  en: "Blind comparison: a model that knew neither the checklist nor the versions preferred the result in {better} pairs, the original in {worse}, and neither in {same}."
  ko: "블라인드 비교: 체크리스트와 버전을 모르는 모델이 읽은 결과, 수정본이 나은 쌍은 {better}개, 원본이 나은 쌍은 {worse}개, 비슷한 쌍은 {same}개였습니다."
blind_own:
  en: "Judging blind, you preferred the result in {better} pairs, the original in {worse}, and neither in {same}."
  ko: "직접 한 블라인드 비교에서는 수정본이 나은 쌍이 {better}개, 원본이 나은 쌍이 {worse}개, 비슷한 쌍이 {same}개였습니다."
privacy_not_checked:
  en: "No model has checked whether the added text gives away a private fact from a captured input. Read the diff before you share or commit it."
  ko: "추가한 내용에 수집한 입력의 사적인 정보가 드러나는지 모델로 확인하지 못했습니다. 공유하거나 커밋하기 전에 변경 내용을 읽어 보세요."
required_falls:
  en: "In further runs on these inputs, which the pass rates do not cover, the result failed a required item that the original passed: {ids}"
  ko: "다음 입력을 추가로 실행했을 때(통과율에는 포함되지 않음) 원본은 통과한 필수 항목을 수정본이 통과하지 못했습니다: {ids}"
required_unchecked:
  en: "Your own inputs on which the result's required items were not checked, for lack of room: {count}."
  ko: "한도 때문에 사용자 입력 {count}개에서는 수정본의 필수 항목을 확인하지 못했습니다."
alike_words:
  en: "The outputs have become alike: {after} of {outputs} now open with “{opening}”, where {before} did before."
  ko: "출력이 서로 비슷해졌습니다. {outputs}개 중 {after}개의 첫머리가 “{opening}”입니다(수정 전에는 {before}개)."
alike_question:
  en: "The outputs have become alike: {after} of {outputs} now open with a question, where {before} did before."
  ko: "출력이 서로 비슷해졌습니다. {outputs}개 중 {after}개가 질문으로 시작합니다(수정 전에는 {before}개)."
per_output:
  en: "Per output, before and after: {turns_before:.1f} → {turns_after:.1f} turns, {tokens_before:,.0f} → {tokens_after:,.0f} tokens."
  ko: "출력 하나당 평균(수정 전 → 후): {turns_before:.1f} → {turns_after:.1f}턴, {tokens_before:,.0f} → {tokens_after:,.0f}토큰."
refusals: {en: Refusals, ko: 거부된 요청}
refusal_before: {en: "{id}, with the original: {reason}", ko: "{id}, 원본으로 실행: {reason}"}
refusal_after: {en: "{id}, with the edits: {reason}", ko: "{id}, 수정본으로 실행: {reason}"}
refusal_judge: {en: "{id}, not scored because the judge refused: {reason}", ko: "{id}, 채점 모델이 거부해 점수 없음: {reason}"}
example: {en: "One pair, before and after", ko: 수정 전후 예시}
example_typical: {en: "Of all pairs, this one's change is nearest to the mean.", ko: "점수 변화가 평균에 가장 가까운 쌍입니다."}
example_required_item_worse: {en: "Here the required item broke.", ko: "필수 항목이 나빠진 쌍입니다."}
example_held_back_worse: {en: "This is one of your own inputs that got worse.", ko: "점수가 떨어진 사용자 입력 중 하나입니다."}
example_reads_worse: {en: "Here the blind reader preferred the original.", ko: "블라인드 비교에서 원본이 더 낫다고 나온 쌍입니다."}
example_gives_away: {en: "A typical pair. The objection is to the added text, not to the outputs.", ko: "평균에 가장 가까운 쌍입니다. 문제는 출력이 아니라 추가한 내용에 있습니다."}
agreement: {en: The judge and your corrections, ko: 채점 모델과 사용자 판정의 일치도}
agreement_columns:
  en: "Item | Judge agrees | When guided by the others | Guidance"
  ko: "항목 | 일치 | 나머지 판정을 참고했을 때 | 채점에 참고"
agreement_guided: {en: in use, ko: 사용}
agreement_unguided: {en: not in use, ko: 사용 안 함}
items_not_asked:
  en: "An item without a rate applies to none of the inputs that these rates were measured on."
  ko: "통과율이 없는 항목은 이번 측정에 쓴 입력 중에 해당하는 것이 없는 경우입니다."

score_columns: {en: "Before | After | Change", ko: "이전 | 이후 | 변화"}
score_columns_tested: {en: "95% interval of the change | Before | After | Change", ko: "변화의 95% 구간 | 이전 | 이후 | 변화"}
scores_from_confirmation:
  en: "Both scores come from fresh runs on {pairs} inputs that the mutator never saw, {written} of them model-written. A small gain that passes tends to be overstated, so go by the interval."
  ko: "두 점수 모두 수정 모델이 본 적 없는 입력 {pairs}개(그중 {written}개는 모델이 작성)로 새로 측정했습니다. 작은 향상은 실제보다 크게 측정되기 쉬우니 구간을 기준으로 판단하세요."
earlier_pairs:
  en: "{count} of those pairs come from earlier runs. The pass rates and the outputs shown are of this run's {shown}."
  ko: "그중 {count}쌍은 이전 실행에서 측정했습니다. 항목별 통과율과 출력은 이번 실행의 {shown}쌍 기준입니다."
earlier_attempts:
  en: "Other results that earlier runs tested against this same text: {count}. The test is stricter, and the interval wider, to allow for them."
  ko: "같은 원본에 대해 다른 제안을 이미 {count}번 검증했으므로 기준을 더 엄격하게, 구간을 더 넓게 잡았습니다."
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
stop_carried: {en: "There was no search: the run went on testing an earlier proposal.", ko: "새로 탐색하지 않고 이전 제안의 검증을 이어 갔습니다."}
cut_off:
  en: "{count} of {outputs} outputs were cut off at --max-output-tokens or an agent's --max-turns, and judged as they stood. Raise that limit to measure them whole."
  ko: "출력 {outputs}개 중 {count}개가 --max-output-tokens 또는 에이전트의 --max-turns 한도에서 잘렸으며, 잘린 그대로 채점했습니다. 끝까지 측정하려면 해당 한도를 높이세요."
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
reason_carried: {en: It comes from an earlier run, ko: 이전 실행에서 이어받음}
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
reason_refused_names_evals: {en: "Not run: it names evals/ or a file there", ko: "실행 안 함: evals/ 또는 그 안의 파일을 언급함"}
reason_refused_shell_command: {en: "Not run: it adds a shell command", ko: "실행 안 함: 셸 명령을 추가함"}
reason_refused_size_limit: {en: "Not run: the skill would pass its size limit", ko: "실행 안 함: 스킬 크기 한도를 넘음"}
reason_refused_frontmatter: {en: "Not run: it would change the frontmatter", ko: "실행 안 함: 프론트매터를 바꿈"}
reason_refused_other_file: {en: "Not run: it edits a file that --edit does not name", ko: "실행 안 함: --edit로 지정하지 않은 파일을 고침"}
reason_refused_rejected: {en: "Not run: you have rejected it", ko: "실행 안 함: 이미 거절한 수정임"}
reason_refused_garbled_price: {en: "Not run: it adds a price that Claude Code would garble", ko: "실행 안 함: Claude Code가 인수로 바꿔 버릴 가격 표기를 추가함"}
