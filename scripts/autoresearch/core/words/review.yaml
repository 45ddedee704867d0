review_applied: {en: "{skill} has the proposal of run {run}.", ko: "{skill}에 실행 {run}의 제안을 적용했습니다."}
review_applied_some: {en: "{skill} now has these edits of run {run}: {edits}.", ko: "{skill}에는 이제 실행 {run}의 수정 {edits}번이 적용되어 있습니다."}
review_misfit:
  en: "Left out, because its passage has changed or comes from another edit: {edit}"
  ko: "고칠 구절이 달라졌거나 다른 수정이 먼저 필요해 적용하지 못했습니다: {edit}"
review_subset:
  en: "This subset was not itself confirmed: the run tested all its kept edits together."
  ko: "이 조합만 따로 검증한 것은 아닙니다. 실행에서는 유지한 수정을 모두 합쳐서 시험했습니다."
review_text_changed:
  en: "Your own changes since the run are kept. The text with both was not itself confirmed."
  ko: "실행 후에 직접 고친 내용은 그대로 두었습니다. 둘을 합친 내용을 따로 검증한 것은 아닙니다."
review_against: {en: "The run advised against this proposal: {reason}.", ko: "{reason} 적용을 권하지 않는 제안입니다."}
review_needs_force:
  en: "The proposal was not applied, because {reason}. To take it all the same, give `autoresearch apply` --force."
  ko: "{reason} 제안을 적용하지 않았습니다. 그래도 적용하려면 `autoresearch apply`에 --force를 붙이세요."
review_unconfirmed: {en: "The run did not confirm a gain.", ko: "실행에서 향상이 입증된 제안은 아닙니다."}
review_may_read_answers:
  en: "The gain may not be real: the agent's code may have read the expected answers, or ended the check early; only Python can be watched for that. Read that code in the report's page."
  ko: "실제 향상이 아닐 수 있습니다. 에이전트의 코드가 정답을 읽었거나 검사를 일찍 끝냈을 수 있습니다(실행 중 확인은 Python만 됩니다). 보고서 페이지에서 그 코드를 확인해 보세요."
review_not_read:
  en: "The score rose, but the blind reader refused too many pairs to say whether the outputs read worse."
  ko: "점수는 올랐으나, 블라인드 비교에서 모델이 읽기를 거부한 쌍이 많아 출력의 질은 확인하지 못했습니다."
review_undo_hint: {en: "To take it back: {command}", ko: "되돌리려면: {command}"}
review_rejected: {en: "Rejected: {edit}", ko: "거절한 수정: {edit}"}
review_not_again: {en: "Later runs will not propose what you rejected.", ko: "거절한 수정은 이후 실행에서 다시 제안하지 않습니다."}
review_restored: {en: "{folder} is restored.", ko: "이전 상태로 되돌렸습니다: {folder}"}
review_copy: {en: "What was replaced is in {path}.", ko: "되돌리기 전의 내용은 {path}에 있습니다."}
