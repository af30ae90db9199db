format: 1
description: >-
  Everything passed as -e key=value is a str, even when it is spelled like a dict. The value comes
  from the command line, so the culprit has no file or line.
source: https://github.com/ansible/ansible-runner/issues/491
playbook: play.yml
inventory: hosts.ini
ansible_args:
  - -e
  - 'limits="{''procs'': 64}"'
expect:
  - outcome: fail
    findings:
      - severity: error
        variable: limits
        expected_type: dict
        actual_type: str
  - ansible: ..2.9
    error: "combine expects dictionaries"
  - ansible: 2.10..
    error: "failed to combine variables"
