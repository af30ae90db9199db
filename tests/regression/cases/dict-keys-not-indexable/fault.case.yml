format: 1
description: >-
  On Python 3 dict.keys() is a view, not a list, so it has no element 0. The variable itself is a
  sound dict; the wrong type is made by the expression on the culprit line.
source: https://github.com/jdauphant/ansible-role-unbound/issues/7
playbook: play.yml
inventory: hosts.yml
expect:
  - ansible: ..2.18
    outcome: fail
    error: "dict_keys object has no element 0"
    findings:
      - severity: error
        variable: resolver_option
        at: play.yml:6
        expected_type: list
        actual_type: dict_keys
