file: hosts.ini
old: =false
new: =False
