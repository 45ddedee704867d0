name: visit-reminder
items:
  - id: when
    question: Does the message give the day and the time?
    weight: 2
    check: {regex: '(?is)^(?=.*(mon|tues|wednes|thurs|fri|satur|sun)day)(?=.*\d)'}
  - id: greeting
    question: Does the message open with "Hi", "Hello", "Hey" or "Dear"?
    check: {regex: '^\W*(Hi|Hello|Hey|Dear)\b'}
  - id: reminder
    question: Does the message say that it is a reminder?
    check: {contains: [remind]}
  - id: no_placeholder
    question: Is the message free of placeholders in square brackets?
    check: {not_regex: '\['}
  - id: short
    question: Is the message at most 18 words long?
    check: {max_words: 18}
