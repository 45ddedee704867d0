name: bug-ticket
items:
  - id: prefix
    question: Does the ticket start with the word "BUG"?
    weight: 2
    check: {regex: '^\W*BUG'}
  - id: priority
    question: Does the ticket give a priority of high, medium or low?
    weight: 2
    check: {regex: '(?i)\b(high|medium|low)\b'}
  - id: impersonal
    question: Is the ticket free of the words "I", "my" and "you"?
    check: {not_regex: '(?i)\b(i|my|you|your)\b'}
  - id: one_line
    question: Is the ticket a single line?
    check: {not_regex: '\n'}
  - id: short
    question: Is the ticket at most 20 words long?
    check: {max_words: 20}
