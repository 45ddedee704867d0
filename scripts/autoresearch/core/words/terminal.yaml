# A run in the terminal. The term_… keys are the journal's own names for states, phases, verdicts and stops.
term_running: {en: running, ko: 실행 중}
term_finished: {en: finished, ko: 완료}
term_stopped: {en: stopped, ko: 중단}
term_dead: {en: dead, ko: 비정상 종료}
term_starting: {en: starting, ko: 시작 중}
term_baseline: {en: baseline, ko: 기준 측정}
term_search: {en: search, ko: 탐색}
term_target_check: {en: target check, ko: 목표 확인}
term_confirmation: {en: confirmation, ko: 검증}
term_proposing: {en: proposing, ko: 수정안 작성}
term_measuring: {en: measuring, ko: 측정}
term_confirming: {en: confirming, ko: 검증}
term_kept: {en: kept, ko: 유지}
term_reverted: {en: reverted, ko: 롤백}
term_on_trial: {en: on trial, ko: 시험 중}
term_applied: {en: applied, ko: 적용됨}
term_proposed: {en: proposed, ko: 제안 저장됨}
term_rejected: {en: rejected, ko: 거절됨}
term_undone: {en: undone, ko: 되돌림}
term_no_change: {en: no change, ko: 변경 없음}
term_dry_run: {en: dry run, ko: 시험 실행}
term_changed_meanwhile: {en: changed meanwhile, ko: 실행 중 파일 변경됨}
term_target: {en: target, ko: 목표 달성}
term_rounds: {en: rounds, ko: 최대 라운드 도달}
term_max_iterations: {en: max iterations, ko: 최대 실험 횟수 도달}
term_cost: {en: cost, ko: 비용 한도 도달}
term_plateau: {en: plateau, ko: 점수 정체}
term_stalled: {en: stalled, ko: 정체}
term_handed_back: {en: handed back, ko: 정체로 중단}
term_carried: {en: carried, ko: 이전 제안 재검증}
term_interrupted: {en: interrupted, ko: 사용자가 중단}
term_error: {en: error, ko: 오류}
term_checklist: {en: checklist, ko: 체크리스트 문제}
term_cap_too_small: {en: cap too small, ko: 비용 한도 부족}
term_daily_limit: {en: daily limit, ko: 일일 한도 도달}
term_usage_limit: {en: usage limit, ko: 구독 사용 한도 도달}

error_word: {en: Error, ko: 오류}

progress_run: {en: "Run {run}", ko: "실행 {run}"}
progress_resuming: {en: "Resuming run {run}", ko: "실행 {run} 이어서 진행"}
progress_round: {en: "round {number}", ko: "{number}라운드"}
progress_best: {en: "best {best:.4g}", ko: "최고 {best:.4g}"}
progress_on_trial: {en: "on trial: {edit}", ko: "시험 중: {edit}"}
progress_on_trial_count: {en: "{count} on trial", ko: "{count}개 시험 중"}
progress_verdict: {en: "Round {number} {decision} ({reason})", ko: "{number}라운드 {decision} ({reason})"}
progress_report: {en: "Report: {path}", ko: "보고서: {path}"}
progress_stopped: {en: "Stopped.", ko: "중단했습니다."}
progress_resume:
  en: "Nothing is lost. Go on with: {command}"
  ko: "진행 내용은 모두 저장되어 있습니다. 이어서 실행하려면: {command}"
background_run: {en: "Run {run} goes on in the background. Log: {log}", ko: "백그라운드에서 계속 실행합니다({run}). 로그: {log}"}
background_work: {en: "The work goes on in the background. Log: {log}", ko: "백그라운드에서 계속 실행합니다. 로그: {log}"}
background_watch: {en: "Watch: {command}", ko: "지켜보기: {command}"}
background_end: {en: "End:   {command}", ko: "중단하기: {command}"}

progress_next: {en: "Next:", ko: "다음 단계:"}

auto_capture: {en: captures only, ko: 입력 수집만}
auto_propose: {en: saves proposals, ko: 제안으로 저장}
auto_apply: {en: applies confirmed results, ko: 검증된 결과 적용}
auto_skill: {en: "{mode}; uses {uses}, new inputs {new}", ko: "{mode}. 사용 {uses}회, 새 입력 {new}"}
auto_unknown: {en: "unknown (see `autoresearch status`)", ko: "알 수 없음(`autoresearch status` 참고)"}
auto_none:
  en: "No skill is enrolled. Enrol one with `autoresearch auto enable`."
  ko: "등록된 스킬이 없습니다. `autoresearch auto enable`로 등록하세요."
auto_covered: {en: "Skills added to {folders} are enrolled too.", ko: "{folders}에 추가하는 스킬도 자동으로 등록됩니다."}
auto_rules:
  en: "A run starts after {saved.auto_after} new inputs, at hours {saved.auto_hours}, at least {saved.auto_cooldown:g} h after the skill's last. Daily limit: ${saved.daily_cost:g}, and {saved.daily_calls} claude-code: calls. Settings: {path}"
  ko: "새 입력이 {saved.auto_after}개 모이고 지난 실행에서 {saved.auto_cooldown:g}시간이 지나면 {saved.auto_hours}시 사이에 실행합니다. 일일 한도는 ${saved.daily_cost:g}, claude-code: 호출 {saved.daily_calls}회입니다. 설정 파일: {path}"
auto_no_hooks:
  en: "Claude Code has no capture hooks yet. `autoresearch setup` adds them."
  ko: "Claude Code에 입력 수집 훅이 아직 없습니다. `autoresearch setup`으로 추가하세요."
auto_no_telegram:
  en: "Telegram is not set up, so look for results with `autoresearch status`."
  ko: "텔레그램이 설정되어 있지 않으니 결과는 `autoresearch status`로 확인하세요."

status_columns: {en: "Name | Run | State | Kept | Best | Spent | Progress", ko: "이름 | 실행 | 상태 | 유지 | 최고 | 비용 | 진행"}
status_skill_columns: {en: "Round | Verdict | Score | Reason | Edit", ko: "라운드 | 판정 | 점수 | 이유 | 수정"}
status_metric_columns: {en: "Round | Verdict | Metric | Reason | Edit", ko: "라운드 | 판정 | 지표 | 이유 | 수정"}
status_counts:
  en: "{rounds} runs | {kept} kept | best {best} | ${spent:.2f}"
  ko: "{rounds}라운드 | 유지 {kept} | 최고 {best} | ${spent:.2f}"
status_no_runs: {en: No runs yet., ko: 아직 실행한 기록이 없습니다.}
status_gone: {en: "its process is gone.", ko: "프로세스가 사라졌습니다."}
status_resumable: {en: "--resume goes on with the run.", ko: "--resume으로 이어서 실행할 수 있습니다."}
status_process: {en: "Process {pid}: {work}.", ko: "프로세스 {pid}: {work}"}
status_today: {en: "Unattended today: ${spent:.2f} of ${limit:g}{calls}.", ko: "오늘 자동 실행에 쓴 비용: ${spent:.2f} / ${limit:g}{calls}"}
status_today_calls: {en: ", {calls} of {limit} claude-code: calls", ko: ", claude-code: 호출 {calls} / {limit}회"}
status_problem: {en: "Problem with {problem}", ko: "문제 발생 - {problem}"}
status_settings: {en: "the settings: {error}", ko: "설정: {error}"}
stop_done: {en: "Stopped run {run} of {name}. --resume goes on with it.", ko: "{name}의 실행({run})을 중단했습니다. --resume으로 이어서 실행할 수 있습니다."}
stop_starts_ended: {en: "Ended unattended starts: {count}.", ko: "대기 중이던 자동 실행 {count}건을 끝냈습니다."}
stop_nothing: {en: No run is at work., ko: 진행 중인 실행이 없습니다.}
status_work_start: {en: an unattended start, ko: 자동 실행}
status_work_worker: {en: "automatic runs, within the allowed hours", ko: 허용된 시간대에 자동 실행}
status_queue: {en: "Waiting for a day's limit: {names}", ko: "일일 한도 때문에 대기 중: {names}"}
term_batch: {en: waiting for a batch, ko: 배치 대기}
term_batches: {en: last batch done, ko: 마지막 배치 완료}
term_bad_reply: {en: bad reply, ko: 모델 응답 오류}
status_batch:
  en: "waiting for a batch of {calls} calls, sent {minutes} min ago."
  ko: "{minutes}분 전에 보낸 배치(호출 {calls}건)를 기다리는 중입니다."
status_batch_uncollected:
  en: "--resume collects a batch of {calls} calls, sent {minutes} min ago."
  ko: "{minutes}분 전에 보낸 배치(호출 {calls}건)는 --resume으로 받아 올 수 있습니다."
status_hook_gone:
  en: "the hook: {path} is gone, so nothing is captured. Run `autoresearch setup` again."
  ko: "훅: {path} 파일이 없어 입력이 수집되지 않습니다. `autoresearch setup`을 다시 실행하세요."
status_work_trigger: {en: measuring or tuning descriptions, ko: 스킬 설명 측정·개선}
term_blocked: {en: blocked, ko: 진행 불가}

stopped_error: {en: An error stopped the run., ko: 오류가 나서 더 진행할 수 없습니다.}
stopped_interrupted: {en: Interrupted., ko: 사용자가 중단했습니다.}
stopped_usage_limit: {en: The subscription's usage limit is reached., ko: 구독 사용 한도에 도달했습니다. 한도가 풀린 뒤 이어서 실행하세요.}
stopped_bad_reply: {en: A model kept giving replies that cannot be used., ko: 모델이 쓸 수 없는 응답만 보냈습니다. 더 성능이 좋은 모델을 지정해 보세요.}
stopped_checklist: {en: The tests cannot be scored., ko: 테스트를 채점할 수 없습니다. 체크리스트와 입력을 고친 뒤 새로 실행하세요.}
stopped_baseline: {en: The baseline could not be measured., ko: 시작 상태를 측정하지 못했습니다. 원인을 해결한 뒤 새로 실행하세요.}
stopped_blocked: {en: Experiments cannot go on., ko: 실험을 더 진행할 수 없는 상태입니다.}
