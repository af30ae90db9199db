format: 1
description: >-
  YAML reads the unquoted version 4.10 as the float 4.1, losing the trailing zero.
source: https://github.com/ansible/ansible/issues/80230
playbook: play.yml
inventory: hosts.yml
expect:
  - outcome: fail
    error: "has no attribute '4.1'"
    findings:
      - severity: error
        variable: agent_version
        at: hosts.yml:5
        expected_type: str
        actual_type: float
