format: 1
description: >-
  An inline !vault value is a wrapper object rather than a str, so the "is string" test is false
  and the wrong branch runs. The password and the secret are made up for this case.
source: https://github.com/ansible/ansible/issues/75646
playbook: play.yml
inventory: hosts.yml
ansible_args:
  - --vault-password-file
  - vault-pass.txt
expect:
  - ansible: ..2.18
    outcome: fail
    error: "has no attribute 'secret'"
    findings:
      - severity: error
        variable: api_token
        at: group_vars/all.yml:1
        expected_type: str
        actual_type: AnsibleVaultEncryptedUnicode
