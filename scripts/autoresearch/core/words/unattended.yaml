notice_test:
  en: "autoresearch is connected. Its reports will arrive in this chat."
  ko: "autoresearch가 연결되었습니다. 앞으로 보고서를 이 채팅으로 보내 드립니다."
notice_counts:
  en: "Rounds: {rounds}, of which {kept} kept. Spent: ${spent:.2f}."
  ko: "총 {rounds}라운드, 유지한 수정 {kept}개, 비용 ${spent:.2f}"
notice_withheld:
  en: "The run had captured inputs, so nothing that a model wrote is sent. The edits and the diff are in {report}"
  ko: "수집한 입력을 사용한 실행이므로 모델이 쓴 내용은 보내지 않습니다. 수정 내용과 변경 내역은 다음 파일에서 확인하세요: {report}"
notice_requests_withheld:
  en: "Requests on which the choice was wrong: {count}. They are not sent; the command's own output lists them."
  ko: "선택이 잘못된 요청은 {count}개입니다. 요청 내용은 보내지 않으니 명령의 출력에서 확인하세요."
notice_failed: {en: "{name}: the run stopped. {cause}", ko: "{name}: 실행이 중단되었습니다. 원인: {cause}"}
notice_resumes: {en: "The next unattended start resumes it.", ko: "다음 자동 실행 때 멈춘 곳부터 이어서 진행합니다."}
notice_drafted:
  en: "A model drafted the checklist. Check that it asks for what you want: {path}"
  ko: "체크리스트는 모델이 작성한 초안입니다. 원하는 기준이 맞는지 확인해 주세요: {path}"
digest_head:
  en: "autoresearch: {finished} finished, {stopped} stopped, {skipped} skipped."
  ko: "autoresearch 실행 결과: 완료 {finished}개, 중단 {stopped}개, 건너뜀 {skipped}개"
digest_skipped: {en: "Skipped, {reason}: {names}", ko: "건너뜀({reason}): {names}"}
skip_nothing_new: {en: "nothing new since the last run", ko: "지난 실행 이후 달라진 내용 없음"}
skip_stopped:
  en: "its last run was stopped and nothing is new (go on with --resume)"
  ko: "지난 실행이 중단된 뒤 달라진 내용 없음, --resume으로 이어서 실행할 수 있음"
skip_no_inputs: {en: "no inputs yet", ko: "아직 입력이 없음"}
skip_no_checklist:
  en: "no checklist (draft one with `autoresearch init`)"
  ko: "체크리스트 없음, `autoresearch init`으로 만들 수 있음"
skip_capture_only: {en: "enrolled with --capture-only", ko: "입력 수집만 하도록 등록됨"}
skip_busy: {en: "another run is at work", ko: "이미 실행 중"}
skip_daily_limit: {en: "too little is left of the daily limit", ko: "오늘 남은 한도 부족"}
skip_usage_limit: {en: "the subscription's usage limit is reached", ko: "구독 사용 한도 도달"}
skip_cap_too_small: {en: "its cap is too small (raise max_cost or daily_cost)", ko: "비용 한도가 너무 작음, max_cost나 daily_cost를 높여야 함"}
skip_unmeasurable: {en: "a run would not show what it does", ko: "실행해도 동작을 측정할 수 없음"}
skip_plugin: {en: "a plugin's update would undo any edit", ko: "플러그인을 업데이트하면 수정이 사라짐"}
digest_waiting:
  en: "Waiting, and first in line at the next start, because {reason}: {names}"
  ko: "대기 중({reason}), 다음 자동 실행 때 먼저 진행: {names}"
digest_uses: {en: "uses {count}", ko: "사용 {count}회"}
digest_score: {en: "score {score:.2f}", ko: "점수 {score:.2f}"}
digest_unmeasured: {en: not yet measured, ko: 아직 측정 전}
digest_needs: {en: "needs about ${dollars:.2f}", ko: "약 ${dollars:.2f} 필요"}
digest_since: {en: "waiting since {day}", ko: "{day}부터 대기"}
notice_start: {en: "Unattended start at {time:%Y-%m-%d %H:%M}.", ko: "자동 실행 시작: {time:%Y-%m-%d %H:%M}"}
notice_turn: {en: "Waiting for another unattended run to end.", ko: "다른 자동 실행이 끝나기를 기다리는 중입니다."}
notice_daily_limit:
  en: "The daily limit is reached. Wait for tomorrow, or raise daily_cost or daily_calls."
  ko: "일일 한도에 도달했습니다. 내일까지 기다리거나 daily_cost 또는 daily_calls를 높이세요."
notice_daily_caps_too:
  en: "The settings daily_cost and daily_calls cap an unattended run too."
  ko: "자동 실행에는 daily_cost와 daily_calls 설정의 한도도 적용됩니다."
