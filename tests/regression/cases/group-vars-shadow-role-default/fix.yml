file: group_vars/app.yml
old: peer2.example.test
new: '[peer2.example.test]'
