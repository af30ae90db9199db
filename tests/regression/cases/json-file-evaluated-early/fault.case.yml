format: 1
description: >-
  JSON text in a variable is evaluated into a dict before from_json gets it.
source: https://github.com/ansible/ansible/issues/44130
playbook: play.yml
inventory: hosts.yml
expect:
  - ansible: ..2.18
    outcome: fail
    error: "the JSON object must be str"
    findings:
      - severity: error
        variable: quota_json
        at: hosts.yml:4
        expected_type: str
        actual_type: dict
