- item: beta
  passed: false
  note: It only names the word.
  output: beta
