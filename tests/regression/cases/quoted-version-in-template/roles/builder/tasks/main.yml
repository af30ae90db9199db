- name: Write the settings
  template:
    src: settings.j2
    dest: /etc/builder.conf
