metric_verdict_none:
  en: "No change was kept, and {name} stays at {value:.6g}."
  ko: "유지할 만한 변경이 없어 {name} 값은 {value:.6g} 그대로입니다."
metric_verdict_replaced:
  en: "You have since edited or undone all that was kept, so no gain is claimed. {name} is now {value:.6g} on the branch {branch}."
  ko: "유지했던 변경을 이후에 모두 직접 고치거나 되돌려서 개선 폭은 따로 측정하지 않았습니다. {branch} 브랜치의 현재 {name} 값은 {value:.6g}입니다."
metric_guard_fails:
  en: "Do not merge it: on a clean checkout its checks fail."
  ko: "새로 체크아웃하면 검사를 통과하지 못하니 병합하지 마세요."
metric_own_edits_on_both_sides:
  en: "Both figures include your own edits, and any kept line that you have edited since."
  ko: "직접 수정한 내용은 전후 값에 모두 포함되어 있습니다. 유지된 뒤에 직접 고친 줄도 마찬가지입니다."
metric_own_edits_need_keeps:
  en: "Your own edits do not run without the kept changes. So these figures are of the last kept changes ({count}), on the code as it was then."
  ko: "직접 수정한 코드는 유지된 변경 없이는 실행되지 않습니다. 그래서 이 값은 마지막에 유지한 변경 {count}건만 당시 코드에서 측정한 것입니다."
metric_verdict_gain:
  en: "{name} went from {before:.6g} to {after:.6g}{unit}{change} in a fresh measurement, on the branch {branch}."
  ko: "{branch} 브랜치를 새로 측정해 {name} 개선을 확인했습니다: {before:.6g} → {after:.6g}{unit}{change}."
metric_verdict_unconfirmed:
  en: "Changes were kept on {branch}, but a fresh measurement shows no clear gain in {name}: {before:.6g} to {after:.6g}{unit}{change}."
  ko: "{branch} 브랜치에 변경을 반영했지만, 새로 측정해 보니 {name} 개선이 뚜렷하지 않습니다: {before:.6g} → {after:.6g}{unit}{change}."
metric_verdict_holdout:
  en: "{name} went from {before:.6g} to {after:.6g}{unit}{change} on the branch {branch}, but the held-back measure shows no gain."
  ko: "{branch} 브랜치에서 {name} 값은 좋아졌지만 별도 검증에서는 개선이 확인되지 않았습니다: {before:.6g} → {after:.6g}{unit}{change}."
metric_verdict_holdout_error:
  en: "{name} went from {before:.6g} to {after:.6g}{unit}{change} on the branch {branch}, but the held-back command failed."
  ko: "{branch} 브랜치에서 {name} 값은 좋아졌지만 별도 검증 명령이 실패했습니다: {before:.6g} → {after:.6g}{unit}{change}."
metric_measured_with:
  en: "It was measured with files of yours that the branch does not hold: {files}."
  ko: "브랜치에 없는 다음 파일을 함께 두고 측정한 결과입니다: {files}."
metric_result_columns:
  en: "Measure | Before | After | Gain | 95% interval | Pairs of runs"
  ko: "측정 | 이전 | 이후 | 개선 폭 | 95% 구간 | 비교 횟수"
metric_fresh_note:
  en: "These come from interleaved runs with and without the kept changes, made after the search had ended."
  ko: "탐색이 끝난 뒤 변경을 적용한 버전과 적용하지 않은 버전을 번갈아 실행해 얻은 값입니다."
metric_altered:
  en: "These files of your unfinished work no longer have the snapshot's checksums, though no kept experiment changed them: {files}"
  ko: "작업 중이던 다음 파일은 유지한 실험에서 수정하지 않았는데도 스냅샷과 체크섬이 다릅니다: {files}"
metric_benchmark: {en: "Benchmark", ko: "벤치마크"}
metric_holdout: {en: "Held back", ko: "별도 검증"}
metric_goal: {en: "Goal", ko: "목표"}
metric_lower: {en: "lower is better", ko: "낮을수록 좋음"}
metric_higher: {en: "higher is better", ko: "높을수록 좋음"}
metric_branch: {en: "Branch", ko: "브랜치"}
metric_best_commit: {en: "Best commit", ko: "최고 성능 커밋"}
metric_iterations: {en: "Iterations", ko: "실험"}
metric_noise: {en: "Noise of one run (standard deviation)", ko: "1회 측정의 편차(표준편차)"}
metric_confidence_green: {en: "pi's confidence: {value:.1f}× (green)", ko: "pi 신뢰도: {value:.1f}배(초록)"}
metric_confidence_yellow: {en: "pi's confidence: {value:.1f}× (yellow)", ko: "pi 신뢰도: {value:.1f}배(노랑)"}
metric_confidence_red: {en: "pi's confidence: {value:.1f}× (red)", ko: "pi 신뢰도: {value:.1f}배(빨강)"}
metric_trend_continue: {en: "Trend after iteration {iteration}: continue", ko: "{iteration}회까지의 추세: 계속 진행 권장"}
metric_trend_change: {en: "Trend after iteration {iteration}: change strategy", ko: "{iteration}회까지의 추세: 전략 변경 권장"}
metric_trend_stop: {en: "Trend after iteration {iteration}: stop", ko: "{iteration}회까지의 추세: 중단 권장"}
metric_stop_max_iterations: {en: "It ended at the last iteration.", ko: "정해진 실험 횟수를 채워 끝냈습니다."}
metric_stop_cost: {en: "It ended at the limit on cost.", ko: "비용 한도에 도달해 끝냈습니다."}
metric_stop_stalled:
  en: "It ended after 10 rounds without a keep. Widen the scope or add ideas to the brief before going on."
  ko: "10회 연속으로 유지할 만한 변경이 없어 멈췄습니다. 수정 범위를 넓히거나 실험 지침에 아이디어를 보탠 뒤 이어 가세요."
metric_stop_handed_back:
  en: "It stalled, the boldest moves allowed did not help, and it handed back. Review the scope, the scale and the benchmark."
  ko: "정체된 뒤 허용된 범위에서 가장 과감한 변경도 효과가 없어 중단했습니다. 수정 범위와 변경 규모, 벤치마크를 다시 검토하세요."
metric_best_changes: {en: "The best changes", ko: "효과가 가장 컸던 변경"}
metric_lesson: {en: "The biggest lesson", ko: "가장 큰 교훈"}
metric_lesson_loss:
  en: "This did the most harm: {change} ({before:.6g} → {after:.6g})."
  ko: "결과를 가장 크게 악화시킨 변경: {change} ({before:.6g} → {after:.6g})."
metric_lesson_failure: {en: "This could not be made to work: {change} ({reason}).", ko: "끝내 동작하지 않은 변경: {change} ({reason})."}
metric_round_columns: {en: "# | Move | Metric | Verdict | Change", ko: "# | 전략 | 지표 | 판정 | 변경"}
metric_entry: {en: "For your changelog", ko: "변경 이력에 붙여 넣을 내용"}
metric_agent_cost: {en: "What the agent spent is not counted here.", ko: "에이전트가 쓴 비용은 집계하지 않습니다."}
metric_move_follow: {en: "follow", ko: "같은 방향"}
metric_move_reverse: {en: "reverse", ko: "반대 방향"}
metric_move_switch: {en: "switch", ko: "대상 전환"}
metric_move_escalate: {en: "escalate", ko: "구조 변경"}
metric_move_simplify: {en: "simplify", ko: "단순화"}
metric_status_keep: {en: "keep", ko: "유지"}
metric_status_discard: {en: "discard", ko: "폐기"}
metric_status_crash: {en: "crash", ko: "실행 실패"}
metric_status_checks_failed: {en: "failed checks", ko: "검사 실패"}
metric_status_no-op: {en: "no-op", ko: "변경 없음"}
metric_status_blocked: {en: "blocked", ko: "진행 불가"}
metric_reason_better: {en: "better", ko: "개선됨"}
metric_reason_simpler: {en: "as good, with less code", ko: "성능은 같고 코드는 줄어듦"}
metric_reason_worse: {en: "worse", ko: "나빠짐"}
metric_reason_no_gain: {en: "no clear gain", ko: "뚜렷한 개선 없음"}
metric_reason_out_of_scope: {en: "outside the scope", ko: "수정 범위를 벗어남"}
metric_reason_protected: {en: "changed the benchmark or the checks", ko: "벤치마크나 검사를 수정함"}
metric_reason_failed: {en: "the benchmark failed", ko: "벤치마크가 오류로 종료됨"}
metric_reason_server: {en: "it connects to a server", ko: "외부 서버에 접속함"}
metric_reason_timeout: {en: "timed out", ko: "제한 시간 초과"}
metric_reason_log_limit: {en: "too much output", ko: "출력 한도 초과"}
metric_reason_metric_error: {en: "no usable number", ko: "지표 값을 읽을 수 없음"}
metric_reason_checks_failed: {en: "the checks did not pass", ko: "검사를 통과하지 못함"}
metric_reason_no_change: {en: "nothing changed", ko: "바뀐 내용 없음"}
metric_reason_repeat: {en: "tried before", ko: "이미 시도한 변경"}
metric_reason_bad_edit: {en: "the edit did not fit the file", ko: "수정안을 파일에 적용할 수 없음"}
metric_reason_edited_meanwhile: {en: "you edited the file meanwhile", ko: "그사이 파일이 수정됨"}
metric_reason_agent_failed: {en: "the agent failed", ko: "에이전트 실행 실패"}
metric_reason_benchmark_broken: {en: "the benchmark fails without the change too", ko: "변경 전 코드에서도 벤치마크가 실패함"}
metric_reason_prints_metric: {en: "it prints the metric itself", ko: "지표를 직접 출력함"}
metric_reason_outside_path: {en: "it uses a place outside the repository", ko: "저장소 밖의 경로를 사용함"}
metric_reason_generated: {en: "it edits a file that the build generates", ko: "빌드가 생성하는 파일을 수정함"}
metric_reason_warms_up: {en: "its gain needs what an earlier run left behind", ko: "이전 실행이 남긴 상태가 있어야만 개선됨"}
metric_reason_private_text: {en: "it copies a secret or an untracked file", ko: "비밀 값이나 추적되지 않는 파일을 복사함"}
metric_verdict_guard:
  en: "Do not merge {branch}: on a clean checkout its checks fail. {name} went from {before:.6g} to {after:.6g}{unit}{change}."
  ko: "{branch} 브랜치는 새로 체크아웃하면 검사를 통과하지 못하니 병합하지 마세요. {name}: {before:.6g} → {after:.6g}{unit}{change}."
metric_so_far:
  en: "So far {name} has gone from {before:.6g} to {after:.6g} on the branch {branch}. The final measurement has not been made."
  ko: "{branch} 브랜치의 {name} 값은 지금까지 {before:.6g} → {after:.6g}입니다. 최종 측정은 아직 하지 않았습니다."
metric_best: {en: "best", ko: "최고"}
metric_kept_changes: {en: "Kept changes", ko: "유지한 변경"}
metric_log_tail: {en: "The end of the log", ko: "로그 끝부분"}
metric_failure_heading: {en: "Iteration {iteration}: {change}", ko: "{iteration}회: {change}"}
metric_failures: {en: "Failures", ko: "실패한 실험"}
