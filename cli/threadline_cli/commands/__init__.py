"""One module a command; each has a click object named `command`."""
