format: 1
description: >-
  A quoted version overrides a role's float, and a template file compares it with a number.
source: https://github.com/redhat-cop/ee_utilities/issues/266
playbook: play.yml
inventory: hosts.yml
expect:
  - outcome: fail
    error: "not supported between instances"
    findings:
      - severity: error
        variable: platform_version
        at: hosts.yml:4
        expected_type: float
        actual_type: str
