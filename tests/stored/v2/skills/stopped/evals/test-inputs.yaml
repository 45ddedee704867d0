inputs:
  - id: n0
    text: A note on subject number 0
  - id: n1
    text: A note on subject number 1
  - id: n2
    text: A note on subject number 2
  - id: n3
    text: A note on subject number 3
