format: 1
description: >-
  From 2.19 plugins receive list subclasses, so an exact type(x) check takes a list for a single
  value. The faulty check is at action_plugins/upper_names.py:8. The source hits it in a filter
  plugin, where the subclass is _AnsibleLazyTemplateList.
source: https://github.com/nodejs/build/issues/4157
playbook: play.yml
inventory: hosts.yml
expect:
  - ansible: 2.19..
    outcome: fail
    error: "object has no attribute 'upper'"
    findings:
      - severity: error
        variable: mail_domains
        at: ["hosts.yml:5", "action_plugins/upper_names.py:8"]
        expected_type: list
        actual_type: _AnsibleTaggedList
