# Every item is scored in code: a small model is no better than chance as a judge.
name: expenses
items:
  - id: ran_script
    question: Does it run the script total.py?
    check: {tool_used: {tool: Bash, input_match: 'total\.py'}}

  - id: saved_total
    question: Does it save the total by adding "| tee total.txt" to the command?
    weight: 4
    check: {command: python evals/check_total.py}
