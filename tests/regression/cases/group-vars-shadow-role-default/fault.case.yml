format: 1
description: >-
  A str in group_vars outranks the list in the role defaults, so the role hands loop a str. In the
  report the override is the maintainer's diagnosis; placing it in group_vars is this case's
  choice.
source: https://github.com/samdoran/ansible-role-pgsql-replication/issues/8
playbook: play.yml
inventory: hosts.ini
expect:
  - outcome: fail
    findings:
      - severity: error
        variable: relay_peers
        at: group_vars/app.yml:1
        expected_type: list
        actual_type: str
  - ansible: ..2.18
    error: "Invalid data passed to 'loop'"
  - ansible: 2.19..
    error: "must resolve to a 'list', not 'str'"
