format: 1
description: >-
  INI values are read as Python literals, so False is a bool but lowercase false is a non-empty,
  truthy str. Only app2.example.test fails. The error names mirror_url, which is not the culprit.
source: https://github.com/hashicorp/vagrant/issues/9741
playbook: play.yml
inventory: hosts.ini
expect:
  - outcome: fail
    error: "'mirror_url' is undefined"
    findings:
      - severity: error
        variable: use_mirror
        at: hosts.ini:3
        expected_type: bool
        actual_type: str
