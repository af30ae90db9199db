format: 1
description: >-
  From 2.19 a conditional must give a bool, so testing a list for truthiness is an error.
source: https://github.com/lablabs/ansible-role-rke2/issues/341
playbook: play.yml
inventory: hosts.yml
expect:
  - ansible: 2.19..
    outcome: fail
    error: "Conditionals must have a boolean result"
    findings:
      - severity: error
        variable: extra_units
        at: ["hosts.yml:5", "play.yml:7"]
        expected_type: bool
        actual_type: list
