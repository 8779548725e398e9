"""`python -m threadline_cli`."""

from threadline_cli.main import main

main()
