name: shop-post
items:
  - id: shipping
    question: Does the ad mention free shipping?
    weight: 2
    check: {contains: free shipping}
  - id: shop
    question: Does the ad name the shop, Marlow Home?
    check: {contains: Marlow}
  - id: call
    question: Does the ad tell the reader to order today?
    check: {regex: '(?i)\b(order|shop|buy|get)\b.*\b(today|now)\b'}
  - id: exclaims
    question: Does the ad end with an exclamation mark?
    check: {regex: '!"?$'}
  - id: short
    question: Is the ad at most 22 words long?
    check: {max_words: 22}
