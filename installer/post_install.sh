#!/bin/sh
exec "$PREFIX/bin/python" -I "$PREFIX/setup/finish.py"
