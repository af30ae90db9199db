format: 1
description: >-
  From 2.19 text that a template builds to look like a list stays text.
source: https://github.com/ansible/ansible/issues/85100
playbook: play.yml
inventory: hosts.yml
expect:
  - ansible: 2.19..
    outcome: fail
    error: "must resolve to a 'list'"
    findings:
      - severity: error
        variable: zone_names
        at: hosts.yml:5
        expected_type: list
        actual_type: str
