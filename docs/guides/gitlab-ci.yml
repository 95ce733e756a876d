# Copy this job into .gitlab-ci.yml, and set STRAUSS_KB_GIT_URL to where you cloned strauss-kb from.
strauss-kb:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    STRAUSS_KB_DAEMON: "off"
    CHECK_FLAGS: ""   # such as --allow light or --require-stamps
    REVIEW_FLAGS: ""  # such as --strict
  before_script:
    - pip install --quiet "git+$STRAUSS_KB_GIT_URL"
  script:
    - |
      # Only a merged-results pipeline has the first. A detached one starts where the branch began.
      since=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
      if ! git merge-base "$since" HEAD > /dev/null 2>&1; then
        git fetch --quiet --unshallow origin "$CI_COMMIT_SHA" "$since"
      fi
      status=0
      strauss-kb check --since "$since" $CHECK_FLAGS || status=$?
      strauss-kb review --since "$since" --format markdown $REVIEW_FLAGS > strauss-kb-review.md || status=$?
      exit "$status"
  artifacts:
    when: always
    expose_as: Knowledge review
    paths: [strauss-kb-review.md]
