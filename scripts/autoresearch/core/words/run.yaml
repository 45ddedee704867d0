run_plan:
  en: "{path}: inputs {inputs}, items {items}; {strategy} strategy, {limit}, target {target:g}, cap ${cap:.2f}."
  ko: "{path}: 입력 {inputs}개, 항목 {items}개. {strategy} 전략, {limit}, 목표 {target:g}, 비용 한도 ${cap:.2f}."
run_limit: {en: "up to {rounds} rounds", ko: "최대 {rounds}라운드"}
run_limit_dry: {en: "one round (dry run)", ko: "1라운드(시험 실행)"}
run_role_execute: {en: Runs the skill, ko: 스킬 실행}
run_role_mutate: {en: Proposes edits, ko: 수정 제안}
run_role_judge: {en: Judges, ko: 채점}
run_price:
  en: "${input:g} in and ${output:g} out, a million tokens"
  ko: "백만 토큰당 입력 ${input:g}, 출력 ${output:g}"
run_price_free: {en: "runs on this machine, free", ko: "이 컴퓨터에서 실행하므로 무료"}
run_price_dearest:
  en: "price unknown, counted at the dearest: {rates}. Set its price under [prices] in the settings"
  ko: "가격을 몰라 가장 비싼 요금으로 계산: {rates}. 설정 파일의 [prices]에 가격을 적을 수 있습니다"
run_missing_files:
  en: "Linked from SKILL.md but missing, so the skill runs without: {files}"
  ko: "SKILL.md가 가리키는 파일이 없어 빼고 실행합니다: {files}"
run_not_measurable:
  en: "Not measurable without tools, so left out: {criterion}"
  ko: "도구 없이는 측정할 수 없어 제외합니다: {criterion}"
run_baseline:
  en: "Baseline {score:.2f} on {count} of the inputs."
  ko: "입력 {count}개로 잰 시작 점수는 {score:.2f}입니다."
run_likely:
  en: "This run will likely cost about ${dollars:.2f} and take about {minutes} min; less if it reaches the target sooner."
  ko: "이번 실행에는 약 ${dollars:.2f}, 약 {minutes}분이 들 것으로 보입니다. 목표에 일찍 닿으면 그보다 적게 듭니다."
run_written_inputs:
  en: "With so few inputs, the search also runs on {count} model-written ones."
  ko: "입력이 적어서 모델이 쓴 입력 {count}개도 탐색에 함께 씁니다."
run_carried:
  en: "An earlier run's proposal is promising but unconfirmed. This run goes on testing it. To search anew, `autoresearch reject` it first."
  ko: "이전 실행의 제안이 유망하지만 아직 확인되지 않아 이번에는 그 제안을 이어서 검증합니다. 새로 탐색하려면 먼저 `autoresearch reject`로 제안을 거절하세요."
run_doubtful_code:
  en: "What the checks saw of the agent's code: {findings}"
  ko: "검사 중 에이전트의 코드에서 확인된 내용: {findings}"
run_confirming:
  en: "Confirmation: {gain:+.2f} over {pairs} unseen inputs, {own} of them your own."
  ko: "검증: 처음 보는 입력 {pairs}개(사용자 입력 {own}개)에서 {gain:+.2f}."
run_cap_too_small:
  en: "The cap was too small; about ${dollars:.2f} is needed to try edits and confirm them. Give that as --max-cost, with --resume."
  ko: "비용 한도가 너무 작습니다. 수정을 시험하고 검증하려면 약 ${dollars:.2f}가 필요합니다. --resume과 함께 --max-cost를 그만큼 올려 주세요."
run_calls_too_few:
  en: "The limit on calls was too small; about {calls} are needed to try edits and confirm them. Give that as --max-calls, with --resume."
  ko: "호출 한도가 너무 작습니다. 수정을 시험하고 검증하려면 약 {calls}회가 필요합니다. --resume과 함께 --max-calls를 그만큼 올려 주세요."
run_starts_anew:
  en: "An earlier release began this run, and not all its replies can be used again. ${spent:.2f} is spent. Starting anew costs about ${dollars:.2f} more, within the cap."
  ko: "이전 버전에서 시작한 실행이라 받아 둔 응답을 모두 다시 쓸 수는 없습니다. 지금까지 ${spent:.2f}를 썼고, 새로 시작하면 한도 안에서 약 ${dollars:.2f}가 더 듭니다."
run_not_yours:
  en: "This run came with the skill's folder, so it goes on with your own models and cap."
  ko: "스킬 폴더에 딸려 온 실행이므로 모델과 비용 한도는 사용자 설정을 따릅니다."
stop_batches:
  en: The search stopped after as many batches as end overnight.
  ko: 하룻밤에 끝낼 수 있는 배치 수를 다 써서 탐색을 마쳤습니다.
run_stopped: {en: "The run stopped: {error}.", ko: "실행이 멈췄습니다: {error}."}
run_least_work: {en: "a baseline, one trial and a confirmation", ko: "시작 점수 측정, 시험 1회, 검증"}
run_cannot_cover:
  en: "A cap of ${cap:g} cannot cover {work}. They need at least ${dollars:.2f}: raise --max-cost."
  ko: "비용 한도 ${cap:g}로는 모자랍니다({work}). 최소 ${dollars:.2f}가 필요하니 --max-cost를 올려 주세요."
run_calls_cannot_cover:
  en: "{limit} calls cannot cover {work}. They need at least {calls}: raise --max-calls."
  ko: "호출 {limit}회로는 모자랍니다({work}). 최소 {calls}회가 필요하니 --max-calls를 올려 주세요."
run_likely_capped:
  en: "This run will likely use all of its cap, in about {minutes} min; less if it reaches the target sooner."
  ko: "이번 실행은 약 {minutes}분 만에 한도를 모두 쓸 것으로 보입니다. 목표에 일찍 닿으면 그보다 적게 듭니다."
finding_not_read:
  en: "the score rose, but the blind reader refused to read many of the outputs"
  ko: "점수는 올랐으나 블라인드 비교에서 모델이 출력의 상당수를 읽기를 거부했습니다"
own_inputs_flat:
  en: "Your own inputs did not gain ({own_gain:+.2f} on {own}). The gain is on model-written ones."
  ko: "사용자 입력 {own}개에서는 점수가 오르지 않았습니다({own_gain:+.2f}). 향상은 모델이 쓴 입력에서 나온 것입니다."
run_unchecked: {en: "a required item cannot be checked ({items})", ko: "필수 항목({items})을 확인할 수 없습니다"}
run_unscored:
  en: "your tests have checks that cannot be scored here ({names}), so run those on the result yourself"
  ko: "여기서 채점할 수 없는 검사({names})가 테스트에 있으니 수정본으로 직접 실행해 보세요"
run_rewrites_unscored:
  en: "it rewrites or removes instructions, and this run could not score your criteria about actions ({names}), as it can with --executor agent"
  ko: "기존 지시를 고치거나 지우는 수정인데, 행동을 요구하는 기준({names})은 이번 실행에서 채점하지 못했습니다(에이전트로 실행하면 채점할 수 있습니다: --executor agent)"
run_missing:
  en: "the original lost where the sandbox could not run what it uses ({names}), so if a package or program is missing there, give its folder as --mount and run again"
  ko: "샌드박스에서 실행되지 않은 것({names}) 때문에 원본의 점수가 낮게 나왔을 수 있으니, 필요한 패키지나 프로그램이 있는 폴더를 --mount로 지정해 다시 실행하세요"
run_only_proposes:
  en: "The result will be saved as a proposal, and not applied: {reason}."
  ko: "결과는 적용하지 않고 제안으로 저장합니다. 이유: {reason}."
