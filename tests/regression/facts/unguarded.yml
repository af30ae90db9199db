- hosts: all
  gather_facts: false
  tasks:
    - name: Pick the selector
      conditional_set_fact_unguarded:
        facts: "{{ hostvars[inventory_hostname] }}"
        vars:
          chosen: es_nodeselector | fallback_nodeselector
    - assert:
        that: chosen is mapping
