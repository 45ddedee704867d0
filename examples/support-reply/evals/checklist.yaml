# Every item is scored in code: a small model is no better than chance as a judge.
name: support-reply-quality
version: 1
description: "What a first reply to a complaint must do"
items:
  - id: thanks
    question: Does the reply thank the customer for their message?
    weight: 1.0
    check: {regex: '(?i)\bthank'}

  - id: order_number
    question: Does the reply ask for the order number?
    weight: 1.5
    check: {regex: '(?i)\border (number|id)\b'}

  - id: answer_time
    question: Does the reply tell the customer that we will get back to them within 24 hours?
    weight: 1.0
    check: {regex: '(?i)\b24 hours\b'}

  - id: apology
    question: Does the reply apologize for the trouble?
    weight: 0.5
    check: {regex: '(?i)\b(sorry|apolog)'}

  - id: brief
    question: Is the reply at most 60 words long?
    weight: 0.5
    check: {max_words: 60}
scoring:
  method: weighted_average
