# The questions do not say what to do. Only a failing output and its feedback do.
name: menu-line
items:
  - id: printer
    question: Does the menu printer accept the line?
    check: {not_regex: '["!:\n]'}
  - id: fits
    question: Does the line suit the card?
    weight: 2
    check: {max_chars: 100}
  - id: wording
    question: Would the owner approve of the wording?
    check: {not_regex: '(?i)\b(delicious|delightful|perfect\w*|classic|mouth-?watering)\b'}
  - id: voice
    question: Is the line in the house voice?
    check: {not_regex: '(?i)\b(i|we|our|you|your)\b'}
  - id: opening
    question: Does the line open as the others on the menu do?
    check: {not_regex: '^\W*(A|An|The|This|Taste|Tempting)\b'}
