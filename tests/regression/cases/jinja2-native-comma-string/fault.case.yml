format: 1
description: >-
  With jinja2_native on, a rendered string of comma-separated numbers is evaluated as a Python
  tuple.
source: https://github.com/ansible/ansible/issues/82742
playbook: play.yml
inventory: hosts.yml
jinja2_native: true
expect:
  - ansible: 2.10..2.18
    outcome: fail
    error: 'can only concatenate str (not "tuple") to str'
    findings:
      - severity: error
        variable: hour_field
        at: hosts.yml:6
        expected_type: str
        actual_type: tuple
