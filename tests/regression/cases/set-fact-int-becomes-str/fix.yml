file: play.yml
old: 'when: disk_gb >'
new: 'when: disk_gb | int >'
