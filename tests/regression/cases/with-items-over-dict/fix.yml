file: play.yml
old: ssh_options }}
new: ssh_options | dict2items }}
