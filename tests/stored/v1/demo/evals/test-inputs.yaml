inputs:
  - id: n0
    text: A note on subject number 0
  - id: n1
    text: A note on subject number 1
  - id: captured-20270102-161524-258-5a9c9c04
    text: "회의 메모를 써 줘. 연락처는 010-0000-0000"
