model_swapped:
  en: "The default model {old} is retired or closed to this account, so {new} takes its place."
  ko: "기본 모델 {old}은(는) 서비스가 종료되었거나 이 계정에서 쓸 수 없어, 대신 {new}을(를) 사용합니다."
batch_wait:
  en: "Waiting for a batch of {calls} calls to {model}. Most end within an hour. Waiting for batches ends in {hours:.1f} h at the latest."
  ko: "{model}에 보낸 배치(호출 {calls}건)를 기다립니다. 대부분 한 시간 안에 끝나며, 배치는 앞으로 최대 {hours:.1f}시간까지만 기다립니다."
batch_night_over:
  en: "The time for batches is up, so the remaining calls go to {model} at once, at the full price."
  ko: "배치를 기다리는 시간이 끝나, 남은 호출은 {model}에 정가로 바로 보냅니다."
batch_unsupported:
  en: "{model} cannot batch, so its calls are sent at once, at the full price."
  ko: "{model}은(는) 배치를 지원하지 않아 정가로 바로 호출합니다."
batch_refused:
  en: "The server of {model} did not take a batch ({cause}), so its calls are sent at once, at the full price."
  ko: "{model} 서버가 배치를 받지 않아({cause}) 정가로 바로 호출합니다."
batch_not_for_agents:
  en: "An agent's turns cannot wait for batches, so they go to {model} at once, at the full price."
  ko: "에이전트의 각 턴은 배치를 기다릴 수 없어 {model}에 정가로 바로 보냅니다."
batch_not_for_single_calls:
  en: "Here each call waits for the one before, so none is batched: they go to {model} at once, at the full price."
  ko: "이 작업은 호출이 하나씩 이어지므로 배치로 묶지 않고 {model}에 정가로 바로 보냅니다."
batch_left_by_command:
  en: "a command such as `eval` left a batch of {calls} calls, sent {minutes} min ago. Giving it again collects the batch."
  ko: "`eval` 등의 명령이 {minutes}분 전에 보낸 배치(호출 {calls}건)가 남아 있습니다. 같은 명령을 다시 실행하면 받아 옵니다."
batch_cancelled:
  en: "cancelled a batch of {calls} calls. What it had finished can still be collected."
  ko: "배치(호출 {calls}건)를 취소했습니다. 이미 끝난 호출의 결과는 나중에 받아 올 수 있습니다."
batch_without_id:
  en: "the id of a batch of {calls} calls, sent {minutes} min ago, never arrived. Cancel it in the provider's console, or go on to collect it."
  ko: "{minutes}분 전에 보낸 배치(호출 {calls}건)의 ID를 받지 못했습니다. 제공자의 콘솔에서 취소하거나, 이어서 실행해 결과를 받아 오세요."
batch_likely:
  en: "This run will likely cost about ${dollars:.2f}, and waits for batches for at most {hours:.1f} more hours."
  ko: "이번 실행에는 약 ${dollars:.2f}가 들 것으로 보이며, 배치는 앞으로 최대 {hours:.1f}시간까지만 기다립니다."
