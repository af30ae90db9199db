file: hosts.yml
old: '2021-03-04T05:06:07Z'
new: '"2021-03-04T05:06:07Z"'
