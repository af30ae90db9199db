format: 1
description: >-
  with_items does not go through a dict's entries, so an item has no `value`.
source: https://github.com/ansible/ansible/issues/28010
playbook: play.yml
inventory: hosts.yml
expect:
  - outcome: fail
    error: "has no attribute 'value'"
    findings:
      - severity: error
        variable: ssh_options
        at: play.yml:7
        expected_type: list
        actual_type: dict
