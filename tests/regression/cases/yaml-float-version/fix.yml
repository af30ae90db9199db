file: hosts.yml
old: ': 4.10'
new: ': "4.10"'
