name: strauss-kb
description: Check the knowledge base against the code, and put a review of the change in the job summary.

inputs:
  since:
    description: The git ref to compare with. By default, where the pull request, merge group or push began.
    default: ""
  allow:
    description: "`light` lets changes to type annotations and local names pass the check."
    default: ""
  require-stamps:
    description: "`true` fails on an anchor that has no stamp."
    default: "false"
  strict:
    description: "`true` also fails if a live record is unsettled, restamped, unanchored or deleted."
    default: "false"
  all-bases:
    description: "`true` covers every base in the repository."
    default: "false"
  working-directory:
    description: The folder that holds `.strauss`.
    default: .

runs:
  using: composite
  steps:
    - name: Install strauss-kb
      shell: bash
      env:
        SOURCE: ${{ github.action_path }}
      run: |
        # -I keeps the checked-out project's own modules off Python's path.
        if ! python3 -I -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
          echo "::error::strauss-kb needs Python 3.11 or later. Run actions/setup-python first."
          exit 1
        fi
        python3 -I -m venv "$RUNNER_TEMP/strauss-kb"
        "$RUNNER_TEMP/strauss-kb/bin/python" -I -m pip install --quiet --disable-pip-version-check "$SOURCE"

    - name: Check and review
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since }}
        ALLOW: ${{ inputs.allow }}
        REQUIRE_STAMPS: ${{ inputs.require-stamps }}
        ALL_BASES: ${{ inputs.all-bases }}
        STRICT: ${{ inputs.strict }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        BEFORE_PUSH: ${{ github.event.before }}
        STRAUSS_KB_DAEMON: "off"
      run: |
        tell() { echo "::$1::$2"; printf '%s\n\n' "$2" >> "$GITHUB_STEP_SUMMARY"; }
        fail() { tell error "$1"; exit 1; }
        commit() { git rev-parse --quiet --verify --end-of-options "$1^{commit}"; }

        kb=$RUNNER_TEMP/strauss-kb/bin/strauss-kb
        check=(check --format github)
        review=(review --format markdown)
        [[ $STRICT =~ ^(true|false)$ && $REQUIRE_STAMPS =~ ^(true|false)$ ]] ||
          fail "The inputs strict and require-stamps take true or false."
        [[ -z $ALLOW ]] || check+=(--allow "$ALLOW")
        [[ $REQUIRE_STAMPS == false ]] || check+=(--require-stamps)
        [[ ${ALL_BASES:-false} == false ]] || { check+=(--all-bases); review+=(--all-bases); }
        [[ $STRICT == false ]] || review+=(--strict)

        head=$(commit HEAD) || fail "There is no git clone here. Run actions/checkout first."
        shallow=$(git rev-parse --is-shallow-repository)
        since=$SINCE
        depth=0
        if [[ -z $since ]]; then
          case $GITHUB_EVENT_NAME in
            pull_request)
              # The merge commit's first parent is the target as it was merged. The event's can be older.
              if [[ $head == "$GITHUB_SHA" ]]; then since=HEAD^1 depth=2; else since=$PULL_REQUEST_BASE; fi ;;
            merge_group)
              since=$MERGE_GROUP_BASE ;;
            push)
              # A new branch comes from all zeros, and a forced push from a commit that no clone has.
              if [[ $BEFORE_PUSH == *[^0]* ]] && { [[ $shallow == true ]] || commit "$BEFORE_PUSH" > /dev/null; }; then
                since=$BEFORE_PUSH
              fi ;;
          esac
        fi

        if [[ -z $since ]]; then
          tell notice "There is no earlier commit to compare with, so the whole base is checked and there is no review."
          "$kb" "${check[@]}"
          exit
        fi
        if ! base=$(commit "$since") || ! git merge-base "$base" HEAD > /dev/null; then
          [[ $shallow == true ]] || fail "The ref to compare with is not in this branch's history. Check the input since."
          # Depth 2 is enough if the change began at a parent of this commit.
          [[ -n $SINCE ]] || ! git cat-file commit HEAD | grep -qx "parent $since" || depth=2
          fail "This clone is too shallow to see where the change began. Set fetch-depth: $depth on actions/checkout."
        fi

        status=0
        "$kb" "${check[@]}" --since "$base" || status=$?
        "$kb" "${review[@]}" --since "$base" >> "$GITHUB_STEP_SUMMARY" || {
          status=$?
          echo "::error::strauss-kb review failed. See the job summary."
        }
        exit "$status"
