format: 1
description: >-
  A template ending in a bare range() is only turned into a list by some releases; 2.19 refuses to
  store the range object. Up to 2.9 it fails for the same reason, but the value arrives as the str
  "range(0, 3)".
source: https://github.com/lgchiaretto/ocp4_setup_upi_kvm_ansible/pull/14
playbook: play.yml
inventory: hosts.yml
expect:
  - ansible: ..2.9
    outcome: fail
    error: "Invalid data passed to 'loop'"
    findings:
      - severity: error
        variable: worker_ids
        at: hosts.yml:6
        expected_type: list
        actual_type: str
  - ansible: 2.19..
    outcome: fail
    error: "Type 'range' is unsupported for variable storage"
    findings:
      - severity: error
        variable: worker_ids
        at: hosts.yml:6
        expected_type: list
        actual_type: range
