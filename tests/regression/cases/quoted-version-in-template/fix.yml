file: hosts.yml
old: '"2.4"'
new: '2.4'
