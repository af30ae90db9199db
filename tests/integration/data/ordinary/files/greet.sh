#!/bin/sh
echo "hello $1"
touch "$2"
