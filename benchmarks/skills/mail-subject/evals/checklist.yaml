name: mail-subject
items:
  - id: point
    question: Does the output state the email's main point?
    weight: 2
  - id: short
    question: Is the subject line at most 8 words long?
    check: {max_words: 8}
  - id: bare
    question: Is the subject line free of quotation marks and of a label such as "Subject:"?
    check: {not_regex: '(?i)"|subject'}
  - id: impersonal
    question: Is the subject line free of the words "I", "we", "my" and "our"?
    check: {not_regex: '(?i)\b(i|we|my|our)\b'}
  - id: no_stop
    question: Does the subject line end without a full stop or an exclamation mark?
    check: {not_regex: '[.!]"?$'}
