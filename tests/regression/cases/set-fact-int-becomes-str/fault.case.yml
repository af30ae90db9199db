format: 1
description: >-
  Classic templating renders an integer expression to text, so set_fact stores a str despite the
  int filter.
source: https://github.com/ansible/ansible/issues/15249
playbook: play.yml
inventory: hosts.yml
expect:
  - ansible: ..2.18
    outcome: fail
    error: "'>' not supported between instances of"
    findings:
      - severity: error
        variable: disk_gb
        at: ["play.yml:6", "play.yml:10"]
        expected_type: int
        actual_type: str
