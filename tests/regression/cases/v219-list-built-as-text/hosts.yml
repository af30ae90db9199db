all:
  hosts:
    app1.example.test:
      zones: [a, b]
      zone_names: >-
        [{% for zone in zones %}"zone-{{ zone }}",{% endfor %}]
