format: 1
description: >-
  The same double-quoted dict literal becomes a dict on an INI host line, where shell splitting
  strips the quotes first, but stays a str under [group:vars]. Only edge2.example.test fails;
  edge1.example.test gets a dict from line 2.
source: https://github.com/ansible/ansible/issues/36544
playbook: play.yml
inventory: hosts.ini
expect:
  - outcome: fail
    error: "has no attribute 'row'"
    findings:
      - severity: error
        variable: rack_tags
        at: hosts.ini:6
        expected_type: dict
        actual_type: str
