model_swapped:
  en: "The default model {old} is retired or closed to this account, so {new} takes its place."
  ko: "기본 모델 {old}은(는) 서비스가 종료되었거나 이 계정에서 쓸 수 없어, 대신 {new}을(를) 사용합니다."
batch_wait:
  en: "Waiting for a batch of {calls} calls to {model}. Most end within an hour."
  ko: "{model}에 보낸 배치(호출 {calls}건)를 기다립니다. 대부분 한 시간 안에 끝납니다."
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
