page_run: {en: "run {run}", ko: "실행 {run}"}
page_live: {en: live, ko: 실시간 갱신 중}
page_offline: {en: "the server has stopped, so this may be out of date", ko: "서버 연결이 끊겨 최신 내용이 아닐 수 있습니다"}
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
page_more_inputs: {en: "Inputs not shown: {count:,}. The changelog has them.", ko: "나머지 입력 {count:,}개는 changelog 파일에 있습니다."}

page_by_spend: {en: Score against spend, ko: 비용에 따른 점수}
page_by_step: {en: Score by step, ko: 단계별 점수}
page_spend_axis: {en: US dollars spent, ko: 누적 비용(미국 달러)}
page_step_axis: {en: Step of the search, ko: 탐색 단계}
page_best_so_far: {en: "Best version so far, on the search's inputs", ko: "현재 최선 버전(탐색용 입력 기준)"}
page_band: {en: 95% interval, ko: 95% 구간}
page_target: {en: Target, ko: 목표}
page_fresh_before: {en: "Original, on unseen inputs", ko: "원본(새 입력)"}
page_fresh_after: {en: "Result, on unseen inputs", ko: "결과(새 입력)"}

page_edits: {en: Edits, ko: 수정 내역}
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
page_baseline_outputs: {en: Outputs of the original, ko: 원본의 출력}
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
page_accepted: {en: Accepted code, ko: 채택된 코드}
