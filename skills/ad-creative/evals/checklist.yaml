name: ad-creative-quality
version: 1
description: "광고 카피의 기본기를 확인하는 체크리스트"
items:
  - id: specific_number
    question: "헤드라인이 구체적인 숫자나 결과를 내세우는가?"
    weight: 1.0
  - id: no_buzzwords
    question: "'혁신적', '시너지', '획기적' 같은 상투적인 유행어를 피했는가?"
    weight: 1.0
    check:
      not_contains: [혁신적, 시너지, 획기적, 차세대, 패러다임, 게임 체인저, 게임체인저]
  - id: concrete_cta
    question: "CTA가 독자가 할 행동을 구체적인 동사로 알려 주는가?"
    weight: 1.0
  - id: pain_point
    question: "본문의 첫 문장이 타깃의 구체적인 고충을 짚는가?"
    weight: 1.0
  - id: word_count
    question: "카피 전체가 150단어를 넘지 않는가?"
    weight: 1.0
    check: {max_words: 150}
scoring:
  method: "weighted_average"
