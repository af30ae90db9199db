file: hosts.yml
old: ') }}'
new: ') | string }}'
