format: 1
description: >-
  From 2.19 a template string written inside an action plugin is untrusted, so the templar hands
  it back unrendered instead of the value it names. The variable is a sound dict at hosts.yml:5;
  the str exists only inside the plugin. The source renders string values; a dict is used here so
  that the fault raises.
source: https://github.com/redhat-cop/agnosticd/pull/9497
playbook: play.yml
inventory: hosts.yml
expect:
  - ansible: 2.19..
    outcome: fail
    error: "'str' object has no attribute 'get'"
    findings:
      - severity: error
        variable: report_options
        at: action_plugins/report_format.py:7
        expected_type: dict
        actual_type: str
