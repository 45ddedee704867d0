setup_saved: {en: "Saved in {path}: {names}", ko: "{path}에 저장했습니다: {names}"}
setup_hooks: {en: "The capture hooks are in {path}", ko: "입력 수집 훅을 {path}에 추가했습니다."}
setup_skill: {en: "The /autoresearch skill is in {path}", ko: "/autoresearch 스킬을 {path}에 설치했습니다."}
setup_skill_left: {en: "{path} is there already, and was left as it is.", ko: "{path}이(가) 이미 있어 그대로 두었습니다."}
setup_registered: {en: "The skill is registered in {path}", ko: "스킬을 {path}에 등록했습니다."}
setup_models: {en: "Models: {models}", ko: "모델: {models}"}
setup_test_sent: {en: "A test message was sent.", ko: "테스트 메시지를 보냈습니다."}
setup_no_telegram:
  en: "Telegram is not set up. For reports there, give --telegram-bot-token and --telegram-chat-id."
  ko: "텔레그램은 설정하지 않았습니다. 보고서를 받으려면 --telegram-bot-token과 --telegram-chat-id를 지정하세요."
setup_next:
  en: "Nothing is captured or spent until you enrol skills: autoresearch auto enable --all"
  ko: "스킬을 등록하기 전에는 입력을 수집하지도, 비용을 쓰지도 않습니다. 등록: autoresearch auto enable --all"
setup_no_hooks: {en: "{path} has no hooks of autoresearch.", ko: "이제 {path}에 autoresearch 훅이 없습니다."}
setup_removed: {en: "Removed {path}", ko: "삭제했습니다: {path}"}
setup_unregistered: {en: "Removed the skill from {path}", ko: "{path}에서 스킬 등록을 해제했습니다."}
setup_unsaved: {en: "Removed from the settings: {names}", ko: "설정에서 삭제했습니다: {names}"}
setup_what_stays:
  en: "Captured inputs and runs stay. `autoresearch schedule remove --all` removes timed runs."
  ko: "수집한 입력과 실행 기록은 남아 있습니다. 예약 실행은 `autoresearch schedule remove --all`로 지울 수 있습니다."
schedule_added: {en: "Scheduled {name} at '{when}'.", ko: "{name} 실행을 '{when}'에 예약했습니다."}
schedule_every_skill: {en: "every skill", ko: "모든 스킬"}
schedule_no_telegram:
  en: "Telegram is not set up, so look for results with `autoresearch status`."
  ko: "텔레그램이 설정되어 있지 않습니다. 결과는 `autoresearch status`로 확인하세요."
schedule_unseen:
  en: "Cron will not see {variables}. `autoresearch setup` saves API keys. A subscription needs its login, and AWS a profile."
  ko: "cron에서는 {variables} 값을 읽을 수 없습니다. API 키는 `autoresearch setup`으로 저장하세요. 구독은 로그인이, AWS는 프로필이 필요합니다."
schedule_applies: {en: "(applies)", ko: "(자동 적용)"}
schedule_none:
  en: "Nothing is scheduled. Add a timed run with `autoresearch schedule add`."
  ko: "예약된 실행이 없습니다. `autoresearch schedule add`로 추가하세요."
schedule_removed: {en: "Timed runs removed: {count}.", ko: "예약 실행 {count}개를 삭제했습니다."}
