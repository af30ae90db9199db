file: hosts.ini
old: "\nrack_tags=\"{'row': 'b', 'power': 'dual'}\""
new: "\nrack_tags={'row': 'b', 'power': 'dual'}"
