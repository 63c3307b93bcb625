# This directory runs no command.
