# The jobs' image needs caseharden, a JDK, and Maven or Gradle.
variables:
  GIT_DEPTH: '0'

caseharden:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  cache:
    key: caseharden
    paths: [.caseharden-cache]
  script:
    - caseharden improve --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --cache-dir .caseharden-cache --out caseharden-out
  after_script:
    - for format in gitlab junit markdown; do caseharden report --run caseharden-out --format $format --out caseharden-out; done
  artifacts:
    when: always
    paths: [caseharden-out]
    reports:
      codequality: caseharden-out/gl-code-quality-report.json

caseharden-shard:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  parallel: 4
  cache:
    key: caseharden-shard-$CI_NODE_INDEX
    paths: [.caseharden-cache]
  script:
    - caseharden improve --shard auto --no-build-check --cache-dir .caseharden-cache --out "shards/$CI_NODE_INDEX"
  artifacts:
    paths: [shards]

caseharden-merge:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  needs: [caseharden-shard]
  script:
    - caseharden merge-shards shards/* --out caseharden-out
  artifacts:
    paths: [caseharden-out]
