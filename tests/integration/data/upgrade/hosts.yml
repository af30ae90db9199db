all:
  vars:
    disk_mb: 20480
    packages: [nginx]
    limits: {files: 1024}
    proxy:
  hosts:
    web1:
    web2:
