format: 1
description: The guarded plugin gets its mapping from every inventory that breaks its twin.
playbook: guarded.yml
plugin_folders: [../../..]
each_inventory:
  - ../../../inventories/clean.yml
  - ../../../inventories/clean.ini
  - ../../../inventories/null.yml
  - ../../../inventories/quoted-date.yml
  - ../../../inventories/unquoted-date.ini
  - ../../../inventories/unquoted-date.yml
  - ../../../inventories/infinity.yml
  - ../../../inventories/commit-id.ini
  - ../../../inventories/binary.yml
  - &undefined_yml ../../../inventories/unused-undefined.yml
  - &undefined_ini ../../../inventories/unused-undefined.ini
expect:
  - ansible: ..2.18
    types: {chosen: dict}
  # Ansible renders the whole argument, and fails, before the plugin starts.
  - ansible: 2.19..
    inventory: [*undefined_yml, *undefined_ini]
    outcome: fail
    error: "'not_set' is undefined"
