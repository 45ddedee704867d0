init_working: {en: Drafting, ko: 초안 작성 중}
init_wrote_checklist: {en: "Wrote {path}:", ko: "체크리스트를 작성했습니다({path}):"}
init_by_code: {en: code, ko: 코드 검사}
init_by_judge: {en: judge, ko: 모델 채점}
init_wrote_inputs: {en: "Wrote {path}: {count} inputs.", ko: "입력 {count}개를 작성했습니다: {path}"}
init_read_it:
  en: "A model wrote this, for ${spent:.2f}. Read it: a run optimizes toward whatever it says."
  ko: "모델이 작성한 초안입니다(비용 ${spent:.2f}). 스킬은 이 내용에 맞춰 개선되므로 꼭 읽어 보세요."
init_has_tests:
  en: "{name} already has a checklist and inputs. To draft one of them anew, move it away first."
  ko: "{name}에는 이미 체크리스트와 입력이 있습니다. 새로 작성하려면 해당 파일을 먼저 다른 곳으로 옮기세요."
harder_start:
  en: "Trying up to {count} harder inputs; cap ${cap:.2f}."
  ko: "더 어려운 입력을 최대 {count}개 시험합니다. 비용 한도 ${cap:.2f}"
harder_progress:
  en: "Tried {tried}, and the skill failed on {failed}. Spent: ${spent:.2f}."
  ko: "{tried}개 중 {failed}개에서 스킬이 실패했습니다. 비용 ${spent:.2f}"
harder_added:
  en: "Wrote {path}: {count} of {tried} inputs, on which the skill failed the same item twice:"
  ko: "입력 {tried}개 중 같은 항목에서 두 번 실패한 {count}개를 추가했습니다({path}):"
harder_none:
  en: "The skill failed on none of {tried} harder inputs, so nothing was added. Spent: ${spent:.2f}."
  ko: "더 어려운 입력 {tried}개에서도 실패하지 않아 추가한 입력이 없습니다. 비용 ${spent:.2f}"
harder_capped:
  en: "The cap ended the search early. Raise --max-cost to try more."
  ko: "비용 한도에 도달해 일찍 끝냈습니다. 더 시험하려면 --max-cost를 높이세요."
harder_stopped: {en: "The search ended early. {cause}", ko: "도중에 중단되었습니다. 원인: {cause}"}
harder_unscored:
  en: "Inputs that could not be scored, since a request was refused or an output passed --max-output-tokens: {count}."
  ko: "입력 {count}개는 요청이 거부되었거나 출력이 --max-output-tokens를 넘어 채점하지 못했습니다."
needs_instructions: {en: "{path} has no instructions. Write them first.", ko: "{path}에 지침이 없습니다. 먼저 내용을 작성하세요."}
needs_lasting_folder:
  en: "{folder} is in a plugin's cache, which its next update replaces. Copy the skill into your own skills folder, or work in the plugin's source."
  ko: "{folder} 폴더는 플러그인 캐시에 있어 업데이트하면 덮어쓰입니다. 내 스킬 폴더에 복사하거나 플러그인 원본에서 작업하세요."
