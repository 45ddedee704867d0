items:
  - {id: alpha, question: 'Does it have alpha?'}
