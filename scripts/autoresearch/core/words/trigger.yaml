trigger_item_fires:
  en: "Is the skill chosen for a request that it serves?"
  ko: "이 스킬이 맡아야 할 요청에서 선택되는가?"
trigger_item_near_miss:
  en: "Is it left out for a request that it does not serve?"
  ko: "이 스킬과 맞지 않는 요청에서는 선택되지 않는가?"
trigger_item_neighbour:
  en: "Does it leave other skills' requests to them?"
  ko: "다른 스킬이 맡을 요청을 가로채지 않는가?"
trigger_plan:
  en: "Tuning the description of {name}. Other skills: {others}. Requests of your own: {known}. {model} chooses; cap ${cap:.2f}."
  ko: "{name}의 설명을 다듬습니다. 다른 스킬 {others}개, 사용자 요청 {known}개. 스킬 선택은 {model}, 비용 한도는 ${cap:.2f}입니다."
trigger_baseline:
  en: "Today's description gets {right} of {count} requests right."
  ko: "지금 설명으로는 요청 {count}개 중 {right}개에서 올바르게 동작합니다."
trigger_rates:
  en: "With the description that stands, the skill triggers on {recall:.0%} of its own requests, and on {false_rate:.0%} of the others."
  ko: "현재 설명으로 이 스킬은 맡아야 할 요청의 {recall:.0%}, 그 밖의 요청의 {false_rate:.0%}에서 선택됩니다."
trigger_too_few_requests:
  en: "There are no usable requests of both kinds. Add some to evals/trigger-evals.json, or choose another --model-mutate."
  ko: "선택되어야 할 요청과 선택되면 안 될 요청을 모두 갖추지 못했습니다. evals/trigger-evals.json에 요청을 추가하거나 --model-mutate를 바꿔 주세요."
trigger_tuned_as_shown:
  en: "The list of {limit:,} characters has no room for this description, so Claude Code shows only the name. It is tuned as it will be shown once the skill is used more, or others are removed."
  ko: "스킬 목록({limit:,}자)에 자리가 없어 Claude Code에는 이 스킬의 이름만 보입니다. 사용 횟수가 늘거나 다른 스킬을 정리해 설명이 보이게 된 상황을 기준으로 다듬습니다."
trigger_pushes_out:
  en: "The list is over its limit, and with the new description it has room for only the names of: {names}"
  ko: "스킬 목록이 한도를 넘은 상태라, 새 설명을 넣으면 다음 스킬은 이름만 보이게 됩니다: {names}"
trigger_checking:
  en: "Skills to measure: {count}, on a list of {listed}. Likely cost of measuring ${dollars:.2f}; cap ${cap:.2f}."
  ko: "목록의 스킬 {listed}개 중 {count}개를 측정합니다. 측정 예상 비용 ${dollars:.2f}, 한도 ${cap:.2f}."
trigger_checked: {en: "Measured {done} of {count}. Spent: ${spent:.2f}.", ko: "{count}개 중 {done}개를 측정했습니다. 비용 ${spent:.2f}"}
trigger_manual_only:
  en: "{path} has `disable-model-invocation: true`, so no request triggers it. Remove that line if the model is to choose it."
  ko: "{path}에 `disable-model-invocation: true`가 있어 어떤 요청에서도 선택되지 않습니다. 모델이 선택하게 하려면 그 줄을 지우세요."
trigger_unchangeable:
  en: "The description in {path} cannot be changed without changing another field. Give it a line of its own, with no YAML anchor."
  ko: "{path}의 설명은 다른 필드를 건드리지 않고는 바꿀 수 없습니다. YAML 앵커 없이 별도의 줄에 적어 주세요."
trigger_no_requests:
  en: "The skill has no requests, and the model wrote none. Add some to evals/trigger-evals.json."
  ko: "측정할 요청이 없고 모델도 작성하지 못했습니다. evals/trigger-evals.json에 요청을 추가하세요."
trigger_all_refused:
  en: "The provider refused every request. Choose another --model-execute."
  ko: "제공자가 모든 요청을 거부했습니다. --model-execute를 바꿔 주세요."
trigger_columns:
  en: "Skill | Triggers | Wrong triggers | Loses requests to"
  ko: "스킬 | 맞게 선택됨 | 잘못 선택됨 | 요청을 가져간 스킬"
trigger_missed: {en: "Missed, to {chosen}: {text}", ko: "놓침({chosen} 선택): {text}"}
trigger_fired: {en: "Triggered wrongly: {text}", ko: "잘못 선택됨: {text}"}
trigger_no_skill: {en: "no skill", ko: "스킬 없음"}
trigger_confused:
  en: "Confused: {taken_by} took requests meant for {meant_for} ({requests})."
  ko: "혼동: {meant_for}의 요청 {requests}개를 {taken_by} 스킬이 가져갔습니다."
trigger_do_not_fit:
  en: "The list needs {size:,} characters and has {limit:,}, so the model sees only the names of: {names}. Shorten descriptions or remove skills; for a larger context window, give --list-characters."
  ko: "스킬 목록에 {size:,}자가 필요한데 한도는 {limit:,}자라서 다음 스킬은 이름만 보입니다: {names}. 설명을 줄이거나 스킬을 정리하세요. 컨텍스트 창이 더 크다면 --list-characters를 지정하세요."
trigger_cut_short:
  en: "Cut at {limit:,} characters in the list: {names}."
  ko: "다음 스킬의 설명은 목록에서 {limit:,}자까지만 보입니다: {names}."
trigger_refused:
  en: "Requests that the provider refused, and that are in no rate: {count}."
  ko: "제공자가 거부한 요청 {count}개는 비율에서 제외했습니다."
trigger_failed: {en: "{name} failed: {error}", ko: "{name} 실패: {error}"}
trigger_waiting:
  en: "The cap ran out before: {names}. Give the command again to go on; the check is not paid for twice."
  ko: "비용 한도에 도달해 다음 스킬은 처리하지 못했습니다: {names}. 같은 명령을 다시 실행하면 이어서 진행하며, 이미 마친 사전 측정에는 비용이 들지 않습니다."
trigger_in_plugin:
  en: "Not tuned, because a plugin's update would replace them: {names}."
  ko: "플러그인이 업데이트되면 덮어쓰이므로 다음 스킬은 다듬지 않았습니다: {names}."
trigger_spent: {en: "Spent: ${spent:.2f}.", ko: "비용: ${spent:.2f}."}
reason_higher_score: {en: More requests went right, ko: 올바르게 처리한 요청이 늘어남}
reason_fires_wrongly: {en: The skill triggered on more requests that are not its own, ko: 맡지 말아야 할 요청에서 더 자주 선택됨}
reason_refused_tag: {en: "Not run: a description cannot hold a tag", ko: "실행 안 함: 설명에는 태그를 넣을 수 없음"}
