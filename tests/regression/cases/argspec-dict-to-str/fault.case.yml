format: 1
description: >-
  A module option with no declared type defaults to str, so a dict argument is converted to its
  text form inside the module. The variable and the task argument are dicts on the controller; the
  conversion happens at library/list_headers.py:7.
source: https://github.com/ansible/ansible/issues/19589
playbook: play.yml
inventory: hosts.yml
modules: run
expect:
  - outcome: fail
    error: "'str' object has no attribute 'keys'"
    findings:
      - severity: error
        variable: probe_headers
        at: ["hosts.yml:6", "library/list_headers.py:7"]
        expected_type: dict
        actual_type: str
