file: hosts.yml
old: '[{% for zone in zones %}"zone-{{ zone }}",{% endfor %}]'
new: '{{ zones | map("regex_replace", "^", "zone-") | list }}'
