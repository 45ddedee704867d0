metric_plan_goal: {en: "Goal        {goal}", ko: "목표        {goal}"}
metric_plan_benchmark: {en: "Benchmark   {command} (at most {seconds:g} s)", ko: "벤치마크    {command} (최대 {seconds:g}초)"}
metric_plan_metric: {en: "Metric      {name}; {direction}", ko: "지표        {name}, {direction}"}
metric_plan_min_delta: {en: ", by more than {delta:g}", ko: " (개선 폭이 {delta:g}보다 커야 유지)"}
metric_plan_checks: {en: "Checks      {checks}", ko: "검사        {checks}"}
metric_plan_no_checks:
  en: "none: a change that breaks the code can win; see --guard"
  ko: "없음. 코드를 망가뜨리는 변경도 유지될 수 있으니 --guard 사용을 권합니다"
metric_plan_holdout: {en: "Held back   {command}", ko: "별도 검증   {command}"}
metric_plan_scope: {en: "Scope       {patterns} (scale {scale})", ko: "수정 범위   {patterns} (변경 규모: {scale})"}
metric_plan_protected:
  en: "Protected   {files} (name a file in --scope to free it)"
  ko: "보호 대상   {files} (수정을 허용하려면 --scope에 파일 이름을 직접 적으세요)"
metric_plan_untracked:
  en: "Left out    {files} (untracked, so neither sent nor committed; `git add` a file to include it)"
  ko: "제외        {files} (추적되지 않는 파일이라 전송하거나 커밋하지 않습니다. 포함하려면 `git add` 하세요)"
metric_plan_agent:
  en: "Proposals   {command}. What the agent spends is outside --max-cost, and is not counted."
  ko: "변경 제안   {command}. 에이전트가 쓰는 비용은 --max-cost에 포함되지 않고 집계되지도 않습니다."
metric_plan_model:
  en: "Proposals   {model}, which is sent the files in the scope. At most ${cap:.2f}."
  ko: "변경 제안   {model}. 수정 범위의 파일이 이 모델로 전송됩니다. 최대 ${cap:.2f}."
metric_plan_iterations: {en: "Iterations  {first} to {last}", ko: "실험 횟수   {first}회부터 {last}회까지"}
metric_plan_none_left: {en: "Iterations  none left", ko: "실험 횟수   남은 횟수 없음"}
metric_plan_no_limit: {en: "Iterations  no limit", ko: "실험 횟수   제한 없음"}
metric_plan_branch: {en: "Branch      {branch}", ko: "브랜치      {branch}"}
metric_plan_in_place: {en: "Branch      {branch}, in this checkout", ko: "브랜치      {branch} (현재 체크아웃을 이 브랜치로 전환)"}
metric_plan_workspace: {en: "Workspace   {folder}", ko: "작업 공간   {folder}"}

metric_copying:
  en: "Copying {files} from your checkout ({megabytes:,.1f} MB)."
  ko: "체크아웃에서 복사합니다: {files} ({megabytes:,.1f} MB)."
metric_work_committed:
  en: "Your unfinished work is in commit {commit} of {branch}."
  ko: "작업 중이던 내용은 {branch} 브랜치의 {commit} 커밋에 담았습니다."
metric_edits_committed:
  en: "Your edits to {files} are now in commit {commit}."
  ko: "직접 수정하신 파일을 {commit} 커밋에 담았습니다: {files}"
metric_leftover_set_aside:
  en: "{files} was written while an experiment ran, and could change later measurements. It is now under {folder}, as any more will be."
  ko: "실험 도중 {files} 경로에 파일이 생기거나 바뀌었습니다. 이후 측정에 영향을 줄 수 있어 {folder} 아래로 옮겼고, 앞으로도 그렇게 합니다."
metric_set_aside:
  en: "Set aside in {folder}: {files}"
  ko: "다음 파일은 {folder}에 따로 보관했습니다: {files}"
metric_python_path:
  en: "Python was importing an installed copy of your code. The workspace now comes first on PYTHONPATH."
  ko: "Python이 따로 설치된 코드를 불러오고 있어 작업 공간을 PYTHONPATH 맨 앞에 넣었습니다."
metric_baseline_exact: {en: "Baseline: {value} (no noise seen).", ko: "기준값: {value} (편차 없음)."}
metric_baseline_noisy: {en: "Baseline: {value} (noise ±{noise:.3g}).", ko: "기준값: {value} (편차 ±{noise:.3g})."}
metric_same_as: {en: "The same as iteration {iteration}.", ko: "{iteration}회와 같은 변경입니다."}
metric_measuring: {en: "Measuring {branch}", ko: "측정 중: {branch}"}
metric_cleared:
  en: "Cleared {tag}. The branch {branch} stays."
  ko: "{tag} 실험을 정리했습니다. {branch} 브랜치는 그대로 남아 있습니다."
metric_rescued_remain:
  en: "Files that were set aside for you remain in {folder}."
  ko: "따로 보관한 파일은 {folder}에 남아 있습니다."

# How a command ended. Each follows a subject, such as "The benchmark".
metric_ended_status: {en: "exited with status {status}", ko: "종료 코드 {status}번으로 끝났습니다"}
metric_ended_timeout: {en: "timed out after {seconds:.3g} s", ko: "제한 시간을 넘겨 {seconds:.3g}초 만에 중단됐습니다"}
metric_ended_log_limit: {en: "printed more than the limit of {megabytes} MB", ko: "출력 한도 {megabytes} MB를 넘겼습니다"}
metric_ended_skipping:
  en: "skipped tests that passed at first"
  ko: "처음에는 통과하던 테스트를 건너뛰었습니다"
metric_ended_server:
  en: "tried to connect to {server}, a server that experiments may reach only with --allow-network"
  ko: "외부 서버({server})에 접속하려 했습니다. 실험이 이 서버에 접속하려면 --allow-network가 필요합니다"
metric_not_printed:
  en: "printed no line `METRIC {name}=1.5` or `{name}: 1.5`{seen}"
  ko: "`METRIC {name}=1.5` 또는 `{name}: 1.5` 형식의 줄을 출력하지 않았습니다{seen}"
metric_printed_others: {en: " (it printed {names})", ko: " (출력된 지표: {names})"}
metric_not_finite:
  en: "printed a {name} that is not a finite number such as 1234.5"
  ko: "출력한 {name} 값이 1234.5 같은 유한한 숫자가 아닙니다"
metric_printed_more:
  en: "printed {name} on a line that it does not print without the change ({count} in all, against {usual})"
  ko: "변경 전에는 없던 줄에 {name} 값을 출력했습니다 (변경 전 {usual}줄, 변경 후 {count}줄)"
metric_benchmark_ended: {en: "The benchmark {ending}.", ko: "벤치마크가 {ending}."}
metric_checks_ended: {en: "The checks {ending}.", ko: "검사가 {ending}."}
metric_broken_anyway:
  en: "Without the change too, the benchmark {ending}. {output}"
  ko: "변경 전 코드에서도 벤치마크가 {ending}. {output}"
metric_agent_retry:
  en: "The agent {ending}. That uses up no iteration; trying again in {seconds} s. {output}"
  ko: "에이전트가 {ending}. 실험 횟수에는 넣지 않고 {seconds}초 뒤에 다시 시도합니다. {output}"

# Why a run stops.
metric_agent_gave_up:
  en: "The agent failed {count} times running; the last time it {ending}. {output}\nNo iteration was used up. If it needs one of our keys, add --pass-env NAME."
  ko: "에이전트가 {count}번 연속 실패했습니다. 마지막에는 {ending}. {output}\n실험 횟수는 줄지 않았습니다. 에이전트에 autoresearch의 키가 필요하면 --pass-env NAME을 추가하세요."
metric_refused:
  en: "The model refused to propose a change ({refusal}). No iteration was used up. Reword the goal or the brief, or choose another model."
  ko: "모델이 변경 제안을 거부했습니다({refusal}). 실험 횟수는 줄지 않았습니다. 목표나 실험 지침을 고쳐 쓰거나 다른 모델을 선택하세요."
metric_blocked:
  en: "{count} rounds running were blocked. {detail}"
  ko: "실험이 {count}회 연속 진행되지 못했습니다. {detail}"
metric_unchanged_fails:
  en: "On code that no experiment has changed, the benchmark {problem}"
  ko: "실험에서 바꾸지 않은 코드인데도 벤치마크가 {problem}"
metric_final_failed: {en: "In the final measurement, the benchmark {problem}", ko: "최종 측정에서 벤치마크가 {problem}"}
metric_left_branch:
  en: "{checkout} has left the experiment's branch. Go on with `git switch {branch}`, or give a new --tag."
  ko: "체크아웃({checkout})이 실험 브랜치를 벗어났습니다. `git switch {branch}` 명령으로 돌아가거나 새 --tag를 지정하세요."
metric_branch_in_use:
  en: "The branch {branch} is checked out, so the experiment cannot move it. Switch to another branch first."
  ko: "{branch} 브랜치가 체크아웃되어 있어 실험을 이어 갈 수 없습니다. 먼저 다른 브랜치로 전환하세요."
metric_branch_gone:
  en: "The branch {branch} is gone. Restore it, or run `autoresearch metric clear --tag {tag}`."
  ko: "{branch} 브랜치가 없습니다. 브랜치를 복구하거나 `autoresearch metric clear --tag {tag}` 명령으로 정리하세요."
metric_cannot_delete:
  en: "A command left {path}, which belongs to another user. Delete it, and run containers with --user $(id -u)."
  ko: "명령이 남긴 {path} 경로는 다른 사용자 소유라 지울 수 없습니다. 직접 지운 뒤 컨테이너를 --user $(id -u) 옵션으로 실행하세요."
metric_surroundings_changed:
  en: "Files that the benchmark depends on have changed outside the workspace, so its numbers cannot be compared: {files}\nIf an experiment changed them, restore them before you go on."
  ko: "벤치마크가 의존하는 작업 공간 밖의 파일이 바뀌어 측정값을 비교할 수 없습니다: {files}\n실험이 바꾼 것이라면 복구한 뒤 이어 가세요."
metric_submodule_differs:
  en: "The submodule {path} is not as the experiment's branch has it (commit {commit}), so a checkout of the branch would measure other code. Stash its edits or check that commit out; or commit them in the submodule and start a new experiment."
  ko: "{path} 서브모듈이 실험 브랜치에 기록된 상태({commit} 커밋)와 달라, 브랜치를 새로 체크아웃하면 다른 코드를 측정하게 됩니다. 수정 내용을 stash하거나 해당 커밋을 체크아웃하세요. 서브모듈에 커밋한 뒤 새 실험을 시작해도 됩니다."
metric_no_room:
  en: "Copies of {files} would take {needed:.1f} GB, of {free:.1f} GB free. Give what the benchmark only reads with --share PATH."
  ko: "복사({files})에 {needed:.1f} GB가 필요한데 남은 공간은 {free:.1f} GB입니다. 벤치마크가 읽기만 하는 경로는 --share PATH로 지정하세요."
metric_benchmark_fails_at_start: {en: "Before any change, the benchmark {problem}", ko: "아무것도 바꾸기 전인데 벤치마크가 {problem}"}
metric_checks_fail_at_start: {en: "Before any change, the checks {problem}", ko: "아무것도 바꾸기 전인데 검사가 {problem}"}
metric_mend_command: {en: "Mend the command, and start again.", ko: "명령을 고친 뒤 다시 시작하세요."}
metric_mend_slow:
  en: "Mend the command, or raise its time limit, and start again."
  ko: "명령을 고치거나 제한 시간을 늘린 뒤 다시 시작하세요."
metric_mend_missing:
  en: "The workspace lacks {files}; add what it needs with --bring PATH."
  ko: "작업 공간에 없는 경로: {files}. 필요한 것은 --bring PATH로 추가하세요."
metric_mend_read_only:
  en: "These lie outside the workspace, and are read-only for the commands: {files}. Keep what they write, and an environment that they install into, inside the checkout."
  ko: "다음 경로는 작업 공간 밖에 있어 명령이 읽을 수만 있습니다: {files}. 명령이 쓰는 파일과 패키지를 설치할 환경은 체크아웃 안에 두세요."
metric_mend_fence:
  en: "This system allows no mounts, so commands cannot write to {files}, or make new files in a folder above a closed place, such as ~ or ~/.cache. Make such a folder yourself first, have them write in their own folder or in $TMPDIR, or set up bubblewrap as docs/agents.md describes."
  ko: "이 시스템에서는 마운트를 쓸 수 없어 명령이 다음 경로에 쓸 수 없고, 그 상위 폴더에 새 파일을 만들 수도 없습니다: {files}. ~나 ~/.cache 아래에 새 폴더가 필요하다면 미리 만들어 두세요. 그 밖에는 현재 폴더나 $TMPDIR에 쓰도록 고치거나 docs/agents.md를 보고 bubblewrap을 설정하세요."
metric_unconfined:
  en: "This system cannot keep an experiment from overwriting your files: it allows no mounts, and has no Landlock. Set up bubblewrap as docs/agents.md describes. In a container or on a machine where nothing can be lost, add --no-mount."
  ko: "이 시스템은 마운트를 허용하지 않고 Landlock도 없어, 실험이 사용자의 파일을 덮어쓰는 것을 막을 수 없습니다. docs/agents.md를 보고 bubblewrap을 설정하세요. 잃을 파일이 없는 컨테이너나 머신이라면 --no-mount를 추가하세요."
metric_no_sentry:
  en: "This system cannot keep an experiment from your databases and other servers. That takes seccomp's notifications, from Linux 5.5 on x86-64 or ARM64. If experiments may reach them, add --allow-network."
  ko: "이 시스템에서는 실험이 데이터베이스 같은 서버에 접속하는 것을 막을 수 없습니다. 막으려면 x86-64나 ARM64용 Linux 5.5 이상의 seccomp 알림 기능이 필요합니다. 실험이 서버에 접속해도 된다면 --allow-network를 추가하세요."
metric_agent_kept_from:
  en: "The agent was kept from connecting to {server}."
  ko: "에이전트가 서버({server})에 접속하려는 것을 막았습니다."
metric_mend_agent_network:
  en: "If its model is at a port of its own, put the address in the command, as in --agent 'URL=http://localhost:8080 my-agent'. --allow-network opens all servers."
  ko: "모델이 별도의 포트에서 실행 중이라면 --agent 'URL=http://localhost:8080 my-agent'처럼 명령에 주소를 적으세요. --allow-network를 추가하면 모든 서버에 접속할 수 있습니다."
metric_mend_network:
  en: "If it downloads into the repository, run it once yourself and give --bring PATH. If it needs a server on every run, add --allow-network; what experiments do there stays, so have the command reset it first."
  ko: "저장소 안에 파일을 내려받는 명령이라면 직접 한 번 실행한 뒤 --bring PATH로 지정하세요. 실행할 때마다 서버가 필요하다면 --allow-network를 추가하세요. 실험이 서버에서 바꾼 내용은 그대로 남으니, 명령이 먼저 서버를 초기화하도록 해 두세요."
metric_mend_writable:
  en: "If it has to write to a file or folder outside the repository, allow that with --writable PATH. SQLite needs the folder of its database."
  ko: "저장소 밖의 파일이나 폴더에 써야 하는 명령이라면 --writable PATH로 허용하세요. SQLite는 데이터베이스가 있는 폴더를 지정해야 합니다."
metric_write_refused:
  en: "It may not write to {files}, outside the workspace, unless --writable allows that."
  ko: "작업 공간 밖의 경로({files})에는 --writable로 허용해야 쓸 수 있습니다."
metric_writable:
  en: "Your own commands write to {files}, so experiments may write there too."
  ko: "원래 명령이 쓰는 경로이므로 실험에도 쓰기를 허용합니다: {files}"
metric_copied:
  en: "Your own commands write to {files}. What experiments write there is taken back after each run. If it should stay, give --writable PATH."
  ko: "원래 명령이 쓰는 경로입니다: {files}. 실험이 여기에 쓴 내용은 실행이 끝날 때마다 되돌립니다. 남겨 두려면 --writable PATH로 지정하세요."
metric_folder_closed:
  en: "Your commands write to {files}. That stays closed, since an experiment could change or delete your files there. Have them write in the repository or in $TMPDIR, or allow it with --writable PATH."
  ko: "명령이 쓰려는 경로({files})는 실험이 그곳의 파일을 바꾸거나 지울 수 있어 열지 않았습니다. 저장소 안이나 $TMPDIR에 쓰도록 고치거나 --writable PATH로 허용하세요."
metric_home_thrown_away:
  en: "Each run makes {files} anew, and that is thrown away like its other output. To keep it, give its folder with --writable."
  ko: "실행할 때마다 새로 생기는 경로는 다른 산출물처럼 버립니다: {files}. 남기려면 그 폴더를 --writable로 지정하세요."
metric_mend_mount:
  en: "If it needs sudo, podman or the system's ssh settings, add --no-mount."
  ko: "sudo, podman 또는 시스템의 ssh 설정이 필요한 명령이라면 --no-mount를 추가하세요."
metric_probe_other_code:
  en: "The benchmark gives the same result with every file in the scope broken, so it does not run the workspace's code. Have the command build, install or start the code itself, by relative paths. If the plan shows the code as protected, name it in --scope. If all is well, add --skip-probe."
  ko: "수정 범위의 파일을 모두 망가뜨려도 벤치마크 결과가 같습니다. 작업 공간의 코드를 실행하지 않는다는 뜻입니다. 명령 안에서 상대 경로로 코드를 직접 빌드, 설치 또는 실행하세요. 그 코드가 보호 대상으로 표시됐다면 --scope에 파일 이름을 직접 적고, 문제가 없다면 --skip-probe를 추가하세요."
metric_probe_hides_crashes:
  en: "The benchmark succeeds with every file in the scope broken, so a crash would pass for a shorter wall time. Have it run the code in its folder and pass the exit status on, or add a --guard. If all is well, add --skip-probe."
  ko: "수정 범위의 파일을 모두 망가뜨려도 벤치마크가 성공으로 끝납니다. 이대로는 오류로 일찍 끝난 실행이 빨라진 것으로 측정됩니다. 현재 폴더의 코드를 실행하고 종료 코드를 그대로 돌려주도록 고치거나 --guard를 추가하세요. 문제가 없다면 --skip-probe를 추가하세요."
metric_probe_checks_run_no_code:
  en: "The checks pass with every file in the scope broken. If they are meant to run that code, see that they run it from their folder and pass the exit status on."
  ko: "수정 범위의 파일을 모두 망가뜨려도 검사가 통과합니다. 그 코드를 실행하려는 검사라면, 현재 폴더의 코드를 실행하고 종료 코드를 그대로 돌려주는지 확인하세요."
metric_probe_blind_checks:
  en: "The checks pass with every file in the scope broken, so they may be testing the checkout, or an earlier run's file, in place of the experiment. Have them build or run the code in their folder, by relative paths, and pass the exit status on (`a && b`, not `a; b`). If all is well, add --skip-probe."
  ko: "수정 범위의 파일을 모두 망가뜨려도 검사가 통과합니다. 실험한 코드 대신 원래 체크아웃이나 이전 실행의 파일을 검사하고 있을 수 있습니다. 현재 폴더의 코드를 상대 경로로 빌드하거나 실행하고, 종료 코드를 그대로 돌려주도록 고치세요(`a; b` 대신 `a && b`). 문제가 없다면 --skip-probe를 추가하세요."
metric_probe_writes_outside:
  en: "In two runs of your own code, these files outside the workspace changed: {files}\nAn experiment would overwrite them. Have the commands write by relative paths in their folder, or run them under bubblewrap. If you or another program wrote the files, start again, or add --skip-probe."
  ko: "원래 코드를 두 번 실행하는 동안 작업 공간 밖의 파일이 두 번 다 바뀌었습니다: {files}\n이대로는 실험이 이 파일을 덮어씁니다. 명령이 현재 폴더 안에 상대 경로로 쓰도록 고치거나 bubblewrap으로 실행하세요. 직접 수정했거나 다른 프로그램이 쓴 파일이라면 다시 시작하거나 --skip-probe를 추가하세요."
metric_probe_broken_wins:
  en: "Broken code scores better than yours on this benchmark. Add a --guard that fails on it."
  ko: "이 벤치마크에서는 망가진 코드가 더 좋은 값을 얻습니다. 그런 코드를 걸러 내는 --guard를 추가하세요."

metric_review_intro:
  en: "Each branch is one commit on {commit}, and no file is in two of them."
  ko: "각 브랜치는 {commit} 위의 커밋 하나이며, 브랜치끼리 겹치는 파일은 없습니다."
metric_review_files: {en: "Files: {files}", ko: "파일: {files}"}
metric_review_own_edits:
  en: "It also holds your own edits to: {files}"
  ko: "직접 수정한 내용도 함께 들어 있는 파일: {files}"
metric_review_alone: {en: "Alone: {name} {before:.6g} to {after:.6g}", ko: "단독 측정: {name} {before:.6g} → {after:.6g}"}
metric_review_interval: {en: " (gain {low:.3g} to {high:.3g}, 95% interval)", ko: " (개선 폭의 95% 구간: {low:.3g} ~ {high:.3g})"}
metric_review_fails:
  en: "Alone, the benchmark {problem}. It may need another of the branches."
  ko: "이 브랜치만 적용하면 벤치마크가 {problem}. 다른 브랜치가 함께 필요할 수 있습니다."
metric_review_checks_pass: {en: "Checks: pass", ko: "검사: 통과"}
metric_review_checks_fail: {en: "Checks: fail", ko: "검사: 실패"}
metric_review_left_out:
  en: "Changed by no kept experiment, and so in no branch: {files}"
  ko: "유지한 실험에서 바꾼 것이 아니어서 어느 브랜치에도 넣지 않은 파일: {files}"

metric_undescribed: {en: "an undescribed change", ko: "설명 없는 변경"}
metric_no_idea: {en: "no new idea", ko: "새로운 제안 없음"}
metric_edit_not_allowed: {en: "{path} may not be changed.", ko: "{path} 파일은 수정할 수 없습니다."}
metric_edit_off_limits: {en: "{path} exists, and may not be changed.", ko: "{path} 파일은 이미 있으며 수정할 수 없습니다."}
metric_edit_not_text: {en: "{path} is not a text file that git tracks.", ko: "{path} 파일은 git이 추적하는 텍스트 파일이 아닙니다."}
metric_edit_under_file: {en: "{path} lies under a file.", ko: "{path} 경로의 상위가 폴더가 아닌 파일입니다."}
metric_edit_exists:
  en: "{path} exists, so old_text must quote the passage to replace."
  ko: "{path} 파일이 이미 있으므로 바꿀 부분을 old_text에 그대로 인용해야 합니다."
metric_edit_not_once:
  en: "old_text must occur exactly once in {path}, and this does not: {quoted!r}"
  ko: "old_text는 {path} 파일에 정확히 한 번 나와야 하는데 그렇지 않습니다: {quoted!r}"
