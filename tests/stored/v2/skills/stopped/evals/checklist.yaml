name: notes
items:
  - id: alpha
    question: Does it have alpha?
    check: {contains: alpha}
  - id: beta
    question: Does it have beta?
    weight: 2
  - id: gamma
    question: Does it have gamma?
