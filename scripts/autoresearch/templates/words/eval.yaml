drafted_by:
  en: "Model-written, by {model}. Read it and change what is wrong: autoresearch never overwrites this file."
  ko: "모델({model})이 작성한 초안입니다. 읽어 보고 맞지 않는 부분은 고쳐 주세요. autoresearch는 이 파일을 덮어쓰지 않습니다."
