format: 1
description: >-
  One unrelated variable that has no Python literal turns all of a host's variables into text on
  their way to an action plugin.
playbook: unguarded.yml
plugin_folders: [../../..]
each_inventory:
  - ../../../inventories/clean.yml
  - ../../../inventories/clean.ini
  - ../../../inventories/null.yml
  - ../../../inventories/quoted-date.yml
  - ../../../inventories/unquoted-date.ini
  - &date ../../../inventories/unquoted-date.yml
  - &infinity ../../../inventories/infinity.yml
  - &commit ../../../inventories/commit-id.ini
  - &binary ../../../inventories/binary.yml
  - &undefined_yml ../../../inventories/unused-undefined.yml
  - &undefined_ini ../../../inventories/unused-undefined.ini
expect:
  - &stringified
    ansible: ..2.18
    inventory: [*date, *infinity, *commit]
    outcome: fail
    error: string indices must be integers
    arg_types: {facts: str}
  - <<: *stringified
    python: "3.7"
    inventory: *binary
  # This release cannot evaluate any text on this Python, so no variable is to blame.
  - <<: *stringified
    ansible: "2.7"
    python: 3.8..
    inventory: []

  - ansible: 2.8..2.18
    inventory: *date
    findings: &date_is_blamed
      - {severity: error, variable: cert_expiry, at: "../../../inventories/unquoted-date.yml:9"}
  - ansible: 2.8..2.18
    inventory: *infinity
    findings: &infinity_is_blamed
      - {severity: error, variable: quota, at: "../../../inventories/infinity.yml:9"}
  - ansible: 2.8..2.18
    inventory: *commit
    findings: &commit_is_blamed
      - {severity: error, variable: commit, at: "../../../inventories/commit-id.ini:7"}
  - {python: "3.7", inventory: *date, findings: *date_is_blamed}
  - {python: "3.7", inventory: *infinity, findings: *infinity_is_blamed}
  - {python: "3.7", inventory: *commit, findings: *commit_is_blamed}
  - python: "3.7"
    inventory: *binary
    findings:
      - {severity: error, variable: blob, at: "../../../inventories/binary.yml:9"}

  - ansible: 2.19..
    inventory: [*undefined_yml, *undefined_ini]
    outcome: fail
    error: "'not_set' is undefined"
