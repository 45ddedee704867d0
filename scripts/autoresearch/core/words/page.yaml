page_run: {en: "run {run}", ko: "실행 {run}"}
page_live: {en: live, ko: 실시간 갱신 중}
page_offline: {en: "The server has stopped, so this may be out of date.", ko: "서버 연결이 끊겨 최신 내용이 아닐 수 있습니다"}
page_killed: {en: "Its process ended without a word.", ko: "프로세스가 기록을 남기지 못하고 종료되었습니다."}
page_cap: {en: "of a cap of ${cap:.2f}", ko: "한도 ${cap:.2f}"}
page_next: {en: Next, ko: 다음 단계}
page_score: {en: Score, ko: 점수}
page_gain: {en: Gain, ko: 개선 폭}
page_unseen: {en: "on {count} unseen inputs", ko: "새 입력 {count}개 기준"}
page_baseline: {en: at the baseline, ko: 시작 시점 기준}
page_unconfirmed: {en: not measured afresh, ko: 재측정 결과 없음}
page_interval: {en: "95% interval {low}\u00a0to\u00a0{high}", ko: "95% 구간 {low}\u00a0~\u00a0{high}"}
page_of_rounds: {en: "of {count} tried", ko: "전체 {count}건 중"}
page_more_lines: {en: "Lines not shown: {count:,}. The changelog has them.", ko: "나머지 {count:,}줄은 changelog 파일에 있습니다."}
page_range: {en: "{low}\u00a0to\u00a0{high}", ko: "{low}\u00a0~\u00a0{high}"}

page_saved: {en: "Wrote {path}. It holds the run's inputs and outputs.", ko: "{path}에 저장했습니다. 실행의 입력과 출력이 들어 있습니다."}
page_serving: {en: "Serving {url} until you press Ctrl-C.", ko: "{url} 에서 볼 수 있습니다. 끝내려면 Ctrl-C를 누르세요."}
page_waiting: {en: "Waiting for a run. The page shows it as soon as it starts.", ko: "실행을 기다리고 있습니다. 시작되면 바로 페이지에 표시됩니다."}
page_newer_run: {en: Go to the newest run, ko: 최신 실행 보기}
page_phase_starting: {en: "It is starting.", ko: "시작하는 중입니다."}
page_phase_baseline: {en: "It is measuring the baseline.", ko: "기준 점수를 측정하고 있습니다."}
page_phase_search: {en: "It is in the search, at round {round}.", ko: "수정안을 탐색하고 있습니다({round}라운드)."}
page_phase_target_check: {en: "It is checking whether the target holds.", ko: "목표 점수가 유지되는지 확인하고 있습니다."}
page_phase_confirmation: {en: "It is in the confirmation, on unseen inputs.", ko: "결과를 새 입력으로 검증하고 있습니다."}
page_phase_proposing: {en: "It is proposing iteration {round}.", ko: "{round}번째 수정안을 만들고 있습니다."}
page_phase_measuring: {en: "It is measuring iteration {round}.", ko: "{round}번째 수정안을 측정하고 있습니다."}
page_phase_confirming: {en: "It is confirming the result in fresh measurements.", ko: "결과를 다시 측정해 검증하고 있습니다."}

page_kept_so_far: {en: Edits kept so far, ko: 지금까지 유지한 수정}
page_applied: {en: Applied, ko: 적용됨}
page_rejected: {en: Rejected, ko: 거절함}
page_misfit: {en: No longer fits, ko: 구절이 바뀌어 적용 불가}
page_whole_diff: {en: The whole diff, ko: 전체 변경 내역}
page_apply: {en: Apply ticked edits, ko: 선택한 수정 적용}
page_reject: {en: Reject ticked edits, ko: 선택한 수정 거절}
page_undo: {en: Undo, ko: 되돌리기}
page_none_ticked: {en: "Tick at least one edit.", ko: "수정을 하나 이상 선택하세요."}
page_undo_later:
  en: "Another run's edits were applied after these. Undo those first."
  ko: "이후에 적용한 다른 실행의 수정이 있습니다. 그것부터 되돌리세요."
page_gone: {en: "The run no longer has this output. Reload the page.", ko: "이 출력은 더 이상 실행에 없습니다. 페이지를 새로 고치세요."}

page_questions:
  en: "Is the judge right? The verdicts that matter most come first. Your answers count in later runs; this run's scores stay as measured."
  ko: "채점이 맞는지 확인해 주세요. 결과에 영향이 큰 판정부터 보여 줍니다. 답변은 다음 실행부터 반영되며 이번 점수는 바뀌지 않습니다."
page_ask_required: {en: a required item, ko: 필수 항목}
page_ask_decides_pair: {en: decides a pair, ko: 전후 비교를 좌우함}
page_ask_against_reader: {en: the blind reader disagrees, ko: 블라인드 비교와 어긋남}
page_ask_unusual: {en: unusual for this item, ko: 이 항목에서 드문 판정}
page_ask_other: {en: spot check, ko: 표본 확인}
page_judge_says: {en: "The judge: {verdict}.", ko: "채점 결과: {verdict}."}
page_you_say: {en: "You: {verdict}.", ko: "내 판정: {verdict}."}
page_right: {en: Right, ko: 맞음}
page_wrong: {en: "Wrong…", ko: "틀림…"}
page_change: {en: "Change…", ko: "바꾸기…"}
page_should_pass: {en: "This should pass:", ko: "통과로 바로잡을 항목:"}
page_should_fail: {en: "This should fail:", ko: "실패로 바로잡을 항목:"}
page_note: {en: "Why? The judge may be shown this note.", ko: "이유를 적어 주세요. 채점 모델이 이 메모를 참고할 수 있습니다."}
page_save: {en: Save, ko: 저장}
page_cancel: {en: Cancel, ko: 취소}
page_correction_saved: {en: "Saved in {path}.", ko: "{path}에 저장했습니다."}

page_blind_start: {en: "Judge {count} pairs blind", ko: "{count}쌍 블라인드 비교"}
page_blind_title: {en: "Which serves the user better?", ko: "어느 쪽이 사용자에게 더 도움이 되나요?"}
page_blind_count: {en: "{judged} of {total} judged", ko: "{total}쌍 중 {judged}쌍 완료"}
page_blind_done: {en: "No pair is left to judge.", ko: "더 비교할 쌍이 없습니다."}
page_blind_first: {en: A is better, ko: A가 낫다}
page_blind_second: {en: B is better, ko: B가 낫다}
page_blind_same: {en: Same, ko: 비슷하다}
page_blind_back: {en: Back, ko: 이전}
page_blind_leave: {en: To the run, ko: 실행 결과로 돌아가기}

page_by_spend: {en: Score against spend, ko: 비용에 따른 점수}
page_by_step: {en: Score by step, ko: 단계별 점수}
page_spend_axis: {en: US dollars spent, ko: 누적 비용(미국 달러)}
page_step_axis: {en: Step of the search, ko: 탐색 단계}
page_best_so_far: {en: "Best version so far, as the search estimates it", ko: "현재 최선 버전(탐색 중 추정치)"}
page_band: {en: 95% interval, ko: 95% 구간}
page_target: {en: Target, ko: 목표}
page_fresh_before: {en: "Original, on unseen inputs", ko: "원본(새 입력)"}
page_fresh_after: {en: "Result, on unseen inputs", ko: "결과(새 입력)"}

page_edits: {en: Edits, ko: 수정 내역}
page_all_edits: {en: All edits tried, ko: 시도한 수정 전체}
page_effects:
  en: "Each effect on the score is the search's estimate, with a 95% interval. Open an edit for its diff."
  ko: "점수에 미친 효과는 탐색 중에 추정한 값이며 95% 구간을 함께 표시합니다. 항목을 열면 바뀐 내용을 볼 수 있습니다."
page_kept: {en: Kept, ko: 유지}
page_reverted: {en: Reverted, ko: 롤백}
page_on_trial: {en: On trial, ko: 시험 중}
page_aimed_at: {en: "Aimed at {item}", ko: "대상 항목: {item}"}

page_grid: {en: Items by inputs, ko: 항목별·입력별 결과}
page_item: {en: Item, ko: 항목}
page_pass_rate: {en: Passes, ko: 통과율}
page_cell_better: {en: Got better, ko: 좋아짐}
page_cell_worse: {en: Got worse, ko: 나빠짐}
page_cell_pass: {en: Passes, ko: 통과}
page_cell_part: {en: Passes in part, ko: 일부 통과}
page_cell_fail: {en: Fails, ko: 실패}
page_outputs: {en: Outputs before and after, ko: 수정 전후 출력}
page_baseline_outputs: {en: Outputs of the original at the baseline, ko: 시작 시점의 원본 출력}
page_worse_first: {en: Worse first, ko: 나빠진 것부터}
page_criteria: {en: What each item asks, ko: 항목별 기준}
page_output: {en: Output, ko: 출력}
page_not_scored: {en: not scored, ko: 점수 없음}
page_refused: {en: "Refused: {reason}", ko: "요청이 거부되었습니다: {reason}"}
page_empty: {en: The reply was empty., ko: 응답이 비어 있습니다.}
page_preferred: {en: preferred blind, ko: 블라인드 비교 우세}
page_transcript: {en: "Transcript: {turns} turns, {tokens:,} tokens", ko: "진행 기록: {turns}턴, {tokens:,}토큰"}
page_step_said: {en: The model, ko: 모델}
page_step_user: {en: The user, ko: 사용자}
page_step_failed: {en: failed, ko: 실패}
page_file: {en: "File: {path} ({size:,} bytes)", ko: "파일: {path} ({size:,}바이트)"}
page_file_deleted: {en: "Deleted: {path}", ko: "삭제한 파일: {path}"}
page_not_text: {en: "It is binary, or too large to keep.", ko: "바이너리 파일이거나 너무 커서 내용을 보관하지 않았습니다."}
page_command: {en: "Check: {command} (status {status})", ko: "검사 명령: {command} (종료 코드 {status})"}
page_input: {en: Input, ko: 입력}
page_before: {en: Before, ko: 수정 전}
page_after: {en: After, ko: 수정 후}
page_cut_off: {en: cut off, ko: 잘림}
page_model_written: {en: model-written, ko: 모델이 작성}

page_no_noise: {en: no noise was measured, ko: 측정값에 변동 없음}
page_by_iteration: {en: "{name} by iteration", ko: "반복별 {name}"}
page_iteration_axis:
  en: "Iteration. Choose a mark to open its edit."
  ko: "반복 횟수. 표시를 누르면 해당 수정이 열립니다."
page_no_value: {en: Marks along the bottom had no value., ko: 맨 아래 표시는 측정값이 없는 경우입니다.}
page_accepted: {en: Accepted code, ko: 현재 코드}
