notice_test:
  en: "autoresearch is connected. Its reports will arrive in this chat."
  ko: "autoresearch가 연결되었습니다. 앞으로 보고서를 이 채팅으로 보내 드립니다."
notice_counts:
  en: "Rounds: {rounds}, of which {kept} kept. Spent: ${spent:.2f}."
  ko: "총 {rounds}라운드, 유지한 수정 {kept}개, 비용 ${spent:.2f}"
notice_apply: {en: "Read the changes in the report, then apply them with:", ko: "보고서에서 변경 내용을 확인한 뒤 다음 명령으로 적용하세요."}
notice_next: {en: "Next:", ko: "다음에 실행할 명령:"}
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
