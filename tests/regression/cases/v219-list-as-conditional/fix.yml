file: play.yml
old: 'when: extra_units'
new: 'when: extra_units | length > 0'
