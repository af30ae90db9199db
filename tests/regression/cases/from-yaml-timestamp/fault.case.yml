format: 1
description: >-
  from_yaml makes a datetime of a timestamp, which turns the whole parsed dict into text.
source: https://github.com/ansible/ansible/issues/45199
playbook: play.yml
inventory: hosts.yml
expect:
  - ansible: ..2.18
    outcome: fail
    error: "has no attribute 'kind'"
    findings:
      - severity: error
        variable: manifest_text
        at: hosts.yml:7
        expected_type: dict
        actual_type: str
