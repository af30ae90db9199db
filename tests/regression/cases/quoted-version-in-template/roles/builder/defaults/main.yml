platform_version: 2.4
